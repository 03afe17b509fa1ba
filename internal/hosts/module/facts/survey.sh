# Prints all that setup needs. $1 has the collectors, with spaces around each, $2 is the folder of local facts, and $3 the seconds that a probe may take.
section() { printf '\n\036%s\n' "$1"; }
has() { command -v "$1" >/dev/null; }
wants() { case $_wanted in *" $1 "*) ;; *) return 1 ;; esac; }
briefly() { if has timeout; then timeout "$_patience" "$@"; else "$@"; fi; }
_wanted=$1 _folder=$2 _patience=$3
exec 2>/dev/null

if wants env; then section env; env -0 || env; fi
if wants local; then
	for _file in "$_folder"/*.fact; do
		[ -f "$_file" ] || continue
		section "local ${_file##*/}"
		if [ -x "$_file" ]; then "$_file" || section "failed ${_file##*/}"; else cat <"$_file" || section "failed ${_file##*/}"; fi
	done
fi
export LC_ALL=C PATH="$PATH:/sbin:/usr/sbin"

_uname=$(uname -snrvm)
section uname; printf '%s\n' "$_uname"

set -- /etc/os-release /usr/lib/os-release /etc/debian_version /etc/redhat-release /etc/lsb-release /etc/machine-id /etc/resolv.conf \
	/etc/selinux/config /sys/fs/selinux/enforce /sys/fs/selinux/policyvers /proc/sys/crypto/fips_enabled /proc/1/comm /proc/cmdline \
	/proc/loadavg /etc/ssh/ssh_host_*_key.pub
if wants hardware || wants virtual; then
	set -- "$@" /proc/cpuinfo /proc/meminfo /proc/mounts /proc/uptime /proc/self/status /proc/1/cgroup /proc/modules /proc/xen/capabilities /run/systemd/container
	for _file in /sys/devices/virtual/dmi/id/*_*; do set -- "$@" "$_file"; done
fi
if wants network; then
	for _file in address mtu operstate type flags speed uevent; do set -- "$@" /sys/class/net/*/$_file; done
fi
section files; grep -s '' /dev/null "$@"

section present
for _file in /run/systemd/system /sbin/openrc /etc/init.d /sys/kernel/security/apparmor /.dockerenv /proc/xen /proc/vz /proc/bc /dev/kvm /run/ostree-booted \
	/usr/bin/apt-get /usr/bin/dnf /usr/bin/yum /usr/bin/zypper /sbin/apk /usr/bin/pacman /opt/homebrew/bin/brew /usr/local/bin/brew; do
	[ -e $_file ] && echo $_file
done
[ /usr/bin/dnf -ef /usr/bin/dnf5 ] && echo dnf5
[ /sbin/init -ef /lib/systemd/systemd ] && echo systemd

case $_uname in Darwin*) section sw_vers; sw_vers -productVersion ;; esac
if wants date_time; then section date; date '+%s %z %Z %N'; fi
if wants lsb && has lsb_release; then section lsb; lsb_release -a; fi
if wants platform; then
	section bits; getconf LONG_BIT
	if has getent; then
		_name=${_uname#* }
		_address=$(getent ahosts "${_name%% *}")
		section names
		[ "$_address" ] && getent hosts "${_address%% *}"
	fi
fi
if wants user; then
	_id=$(id)
	section id; printf '%s\n' "$_id"
	_id=${_id#uid=}
	section passwd; getent passwd "${_id%%[!0-9]*}" || id -P
fi
if wants python; then
	for _name in python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 /usr/bin/python3 python3; do
		has $_name || continue
		section python; $_name -ISc 'import sys; print(*sys.version_info, sys.implementation.name, sys.executable)'
		break
	done
fi
if wants virtual && [ -r /proc/1/environ ]; then section container; tr '\0' '\n' </proc/1/environ | grep '^container='; fi
if wants network && has ip; then
	section addresses; ip -o addr show
	# These ask the routing table for the way out, and send nothing.
	section route4; ip -4 route get 8.8.8.8
	section route6; ip -6 route get 2001:4860:4860::8888
fi
if wants hardware && [ -r /proc/mounts ]; then
	set --
	while read -r _device _file _name; do
		case $_device in /* | *:/*) ;; *) continue ;; esac
		case $_file in *\\*) _file=$(printf %b "$_file") ;; esac
		set -- "$@" "$_file"
	done </proc/mounts
	section sizes; briefly stat -f -c '%S %b %a %c %d %n' "$@"
	if has lsblk; then section uuids; briefly lsblk -lnpo NAME,UUID; fi
fi
section end
