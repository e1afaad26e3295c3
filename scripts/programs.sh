# shellcheck shell=sh
# Sourced by the other scripts: `need PROGRAM...` installs whichever of them is missing.

# One line for each program: its name, its Debian and Ubuntu package, and any service of that.
# What is no program goes by the full path of one of its files.
PROGRAMS='
chromedriver chromium-driver
caddy    caddy       caddy
chromium chromium
curl     curl
etcd     etcd-server etcd
h2load   nghttp2-client
haproxy  haproxy     haproxy
nginx    nginx       nginx
openssl  openssl
pg_ctl   postgresql  postgresql
prometheus prometheus prometheus
prometheus-alertmanager prometheus-alertmanager prometheus-alertmanager
rabbitmq-server rabbitmq-server rabbitmq-server
redis-server redis-server redis-server
systemd-analyze systemd
taskset  util-linux
varnishd varnish     varnish
wrk      wrk
/usr/lib/nginx/modules/ngx_http_lua_module.so libnginx-mod-http-lua
/usr/share/lua/5.1/nginx/redis.lua lua-nginx-redis
'

# Servers are installed here, which an ordinary user's PATH leaves out.
PATH=$PATH:/usr/sbin
for folder in /usr/lib/postgresql/*/bin; do
  [ ! -d "$folder" ] || PATH=$PATH:$folder
done
export PATH

need() {
  packages='' services=''
  for program; do
    if ! command -v "$program" >/dev/null && [ ! -f "/$program" ]; then
      packages=$packages$(column_of "$program" 2)
      services=$services$(column_of "$program" 3)
    fi
  done
  [ -n "$packages" ] || return 0
  if command -v apt-get >/dev/null && { [ "$(id -u)" = 0 ] || command -v sudo >/dev/null; }; then
    echo "Installing:$packages" >&2
    install_packages >&2
  else
    echo "Install these packages, then run this again:$packages" >&2
    exit 1
  fi
}

column_of() {
  echo "$PROGRAMS" | awk -v program="$1" -v n="$2" '$1 == program && $n { printf " %s", $n }'
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# A package starts its service unless policy-rc.d forbids it, and enables it in any case.
install_packages() (
  policy=/usr/sbin/policy-rc.d
  if [ ! -e $policy ]; then
    trap 'as_root rm -f $policy' EXIT
    trap 'exit 1' HUP INT TERM
    printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
    as_root chmod 755 $policy
  fi
  # An unreachable repository does not matter unless one of these packages is in it.
  as_root apt-get -q update || true
  # shellcheck disable=SC2086 # a list of words
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qy install --no-install-recommends $packages
  for service in $services; do
    if [ -d /run/systemd/system ]; then
      as_root systemctl disable --now "$service"
    elif [ -e "/etc/init.d/$service" ]; then
      # Some packages, such as caddy, bring a systemd unit alone, which nothing starts here.
      as_root update-rc.d "$service" disable
    fi
  done
)
