# See "On a managed host" in docs/server.md.
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/blick uv sync --frozen --no-cache --no-editable \
    --no-default-groups --extra postgres --compile-bytecode --python /usr/local/bin/python

FROM python:3.13-slim
COPY --from=build /opt/blick /opt/blick
RUN useradd --uid 10001 --create-home blick \
    && install -d -m 700 -o blick -g blick /data /data/blick-data
# No VOLUME: an unnamed one would hide from blick that the data go with the container.
ENV BLICK_CONTAINER=1 PATH=/opt/blick/bin:$PATH PYTHONUNBUFFERED=1
USER blick
WORKDIR /data
EXPOSE 8000
CMD ["blick", "serve"]
