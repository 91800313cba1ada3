#!/usr/bin/env bash
# Installs or upgrades blick on Debian 12, Ubuntu 24.04 or later: a service behind Caddy, with
# HTTPS, daily backups and no access log. docs/server.md has the details.
set -euo pipefail

USAGE="Usage: sudo $0 DOMAIN [SOURCE]
  DOMAIN  a name that points at this machine, such as lab.example.org
  SOURCE  a clone, a wheel or a git URL of blick (default: the clone that holds this script)"
MARK="# Written by blick's installer, which replaces this file each time that it runs."
PROGRAM=/opt/blick/current/bin/blick
# Shared by the service and the command, so that the service removes what a killed export leaves.
SCRATCH=/var/lib/blick/tmp
HEALTH=http://127.0.0.1:8000/health

say() { printf '%s\n' "$*"; }
fail() { say "$*" >&2; exit 1; }
answers() { curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null "$1"; }

wait_for() {
    local deadline=$((SECONDS + $2))
    until answers "$1"; do
        [ "$SECONDS" -lt "$deadline" ] || return 1
        sleep 1
    done
}

# Writes standard input to a file, whole or not at all.
put() {
    install -D -m "${2:-644}" /dev/stdin "$1.new"
    mv "$1.new" "$1"
}

write_units() {
    local units=$1/etc/systemd/system confined
    confined="User=blick
WorkingDirectory=/var/lib/blick
Environment=TMPDIR=$SCRATCH
EnvironmentFile=-/etc/blick.env
UMask=0077
NoNewPrivileges=true
PrivateTmp=true
ProtectHome=true
ProtectSystem=strict
ReadWritePaths=/var/lib/blick"

    put "$units/blick.service" <<END
$MARK
[Unit]
Description=blick
After=network.target postgresql.service
StartLimitIntervalSec=0

[Service]
$confined
EnvironmentFile=-/run/blick-first-password.env
ExecStart=$PROGRAM serve --host 127.0.0.1 --port 8000
Restart=always
RestartSec=2
KillMode=mixed

[Install]
WantedBy=multi-user.target
END
    put "$units/blick-backup.service" <<END
$MARK
[Unit]
Description=Back up blick's database
After=network.target postgresql.service

[Service]
Type=oneshot
$confined
Nice=10
ExecStart=$PROGRAM backup backups
# Runs only after a backup has been made, so the last good one is never deleted.
ExecStart=/usr/bin/find backups -name blick-*.db -mtime +29 -delete
END
    put "$units/blick-backup.timer" <<END
$MARK
[Unit]
Description=Back up blick's database every day

[Timer]
OnCalendar=03:00
Persistent=true

[Install]
WantedBy=timers.target
END
}

write_caddyfile() {
    put "$1/etc/caddy/Caddyfile" <<END
$MARK
# Put global options of your own in options/NAME.caddy, and other sites in sites/NAME.caddy.
{
	# Caddy keeps no access log, but its errors would hold IP addresses and recruiters' ids.
	log default {
		exclude http.log http.handlers http.stdlib
	}
	import options/*.caddy
}

$2 {
	encode gzip
	reverse_proxy 127.0.0.1:8000 {
		header_up -X-Forwarded-Prefix
		# Requests wait through a restart.
		lb_try_duration 10s
		transport http {
			keepalive 20s
		}
	}
}

import sites/*.caddy
END
}

write_command() {
    rm -f /usr/local/bin/blick
    put /usr/local/bin/blick 755 <<END
#!/bin/sh
$MARK
# Runs blick as the service does: as its user, in its folder and with its settings.
[ "\$(id -u)" = 0 ] || exec sudo "\$0" "\$@"
set -a
TMPDIR=$SCRATCH
. /etc/blick.env
cd /var/lib/blick && exec runuser -u blick -- "\${BLICK_PROGRAM:-$PROGRAM}" "\$@"
END
    [ -e /etc/blick.env ] || put /etc/blick.env 600 <<'END'
# Settings for blick. After a change: systemctl restart blick
#BLICK_STUDIES='my-study another-study'
#BLICK_DATABASE='postgresql://USER:PASSWORD@HOST/NAME'
END
}

check_machine() {
    [ "$(id -u)" = 0 ] || fail "Run this as root, with sudo."
    command -v apt-get >/dev/null || fail "This needs Debian or Ubuntu."
    [ -d /run/systemd/system ] || fail "This needs systemd. In a container, use the Dockerfile."
    apt-get update -qq
    apt-cache show caddy >/dev/null 2>&1 || fail "This needs Debian 12, Ubuntu 24.04 or later."
    apt_install curl iproute2
    local own_proxy="See \"Behind your own proxy\" in docs/server.md."
    if ss -Hltnp 'sport = :80 or sport = :443' | grep -v '"caddy"' >&2; then
        fail "Another web server has port 80 or 443. Stop it, and run this again. Or: $own_proxy"
    fi
    if [[ $(ss -Hltn 'sport = :8000') ]] && ! systemctl is-active --quiet blick; then
        fail "Another program has port 8000. Stop it, and run this again."
    fi
    if caddyfile_is_someone_elses; then
        fail "/etc/caddy/Caddyfile has been edited. Move it to /etc/caddy/sites/NAME.caddy," \
            "and run this again. Or: $own_proxy"
    fi
}

caddyfile_is_someone_elses() {
    local file=/etc/caddy/Caddyfile
    [ -e $file ] && ! grep -qxF "$MARK" $file &&
        [[ $(dpkg-query -W -f '${Conffiles}' caddy) != *"$file $(md5sum <$file | cut -c-32)"* ]]
}

apt_install() {
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o Dpkg::Options::=--force-confold "$@" >/dev/null
}

# Each release has an environment of its own, so the running server is untouched until it is ready.
build_release() {
    local source=$1 release=$2
    python3 -m venv "$release"
    if [ -d "$source" ]; then
        # A copy, since pip would leave root's files in the clone, and reuse stale ones from there.
        mkdir -m 700 "$release/source"
        tar -C "$source" -c --anchored --exclude='./.*' --exclude=./build --exclude=./blick-data . |
            tar -C "$release/source" -x
        source=$release/source
    fi
    case $source in
        /*) source="${source}[postgres]" ;;
        git+* | *.whl) source="blick[postgres] @ $source" ;;
        *) source="blick[postgres] @ git+$source" ;;
    esac
    "$release/bin/pip" install --quiet --no-cache-dir --disable-pip-version-check "$source"
    rm -rf "$release/source"
    "$release/bin/blick" --version
}

switch_to() {
    ln -sfn "$1" /opt/blick/current
    systemctl restart blick
    wait_for $HEALTH 120
}

# Also when the installation fails: the password may already be the account's.
finish() {
    rm -f /run/blick-first-password.env
    [ "$(readlink /opt/blick/current)" = "$release" ] || rm -rf "$release"
    [ -z "$password" ] || say "  Name: admin
  Password: $password
Keep the password: it is not shown again. \`sudo blick account reset\` makes a new one."
}

main() {
    local domain=${1:-} source=${2:-$(dirname "$0")/..} previous said
    [[ $# -le 2 && $domain =~ ^([a-zA-Z0-9][a-zA-Z0-9-]*\.)+[a-zA-Z][a-zA-Z0-9-]*$ ]] || fail "$USAGE"
    if [[ $source != *://* ]]; then
        [[ -f $source/pyproject.toml || (-f $source && $source = *.whl) ]] ||
            fail "$source is not a clone or a wheel of blick."$'\n'"$USAGE"
        source=$(realpath "$source")
    fi
    umask 022
    check_machine

    say "Installing blick. This takes a few minutes."
    apt_install ca-certificates caddy git python3-venv
    release=/opt/blick/releases/$(date -u +%Y-%m-%dT%H%M%SZ) password=
    previous=$(readlink /opt/blick/current || true)
    trap finish EXIT
    build_release "$source" "$release"
    id blick >/dev/null 2>&1 || useradd --system --home-dir /var/lib/blick --shell /usr/sbin/nologin blick
    install -d -m 700 -o blick -g blick /var/lib/blick $SCRATCH

    write_command
    if said=$(BLICK_PROGRAM=$release/bin/blick /usr/local/bin/blick backup backups 2>&1); then
        say "$said"
    elif [[ $said != *"There is no database"* && $said != *"holds no blick data"* ]]; then
        fail "Nothing has been upgraded, because no backup could be made. $said"
    else
        # Through a file in memory, so that it is in no log and on no command line.
        password=$(python3 -c 'import secrets; print(secrets.token_urlsafe(18))')
        put /run/blick-first-password.env 600 <<<"BLICK_FIRST_PASSWORD=$password"
    fi
    write_units ""
    systemctl daemon-reload
    systemctl enable --quiet blick caddy
    if ! switch_to "$release"; then
        journalctl --unit blick --lines 20 --no-pager >&2 || true
        if [ -n "$previous" ] && switch_to "$previous"; then
            fail "The new version did not start, so the earlier one is running again."
        fi
        fail "blick did not start. Mend the cause, and run this again."
    fi
    find /opt/blick/releases -mindepth 1 -maxdepth 1 ! -path "$release" -exec rm -rf {} +
    systemctl enable --quiet --now blick-backup.timer

    write_caddyfile "" "$domain"
    systemctl reload-or-restart caddy
    wait_for "https://$domain/health" 90 ||
        fail "blick is running, but https://$domain does not answer yet. Check that the name points" \
            "at this machine and that ports 80 and 443 are open. Caddy keeps trying: journalctl -u caddy"
    say "blick is running. Its dashboard is at https://$domain/dashboard/"
}

if [ "${BASH_SOURCE[0]}" = "$0" ]; then main "$@"; fi
