# A Blueprint for Render. See "On a managed host" in docs/server.md.
# Both plans are paid ones: a free service sleeps, and a free database is deleted.
services:
  - type: web
    name: blick
    runtime: docker
    plan: 1c-2g # A report needs more than the smallest plan's 512 MB.
    region: oregon
    healthCheckPath: /health
    autoDeployTrigger: "off"
    envVars:
      - key: BLICK_DATABASE
        fromDatabase:
          name: blick-database
          property: connectionString
      - key: BLICK_FIRST_PASSWORD
        generateValue: true

databases:
  - name: blick-database
    plan: 0.1c-256mb
    region: oregon
    diskSizeGB: 5
    ipAllowList: [] # Only the service can connect.
