# Boots $1, a Debian system, on a copy in memory, and lets in the key $2/key.pub. Prints the process ID of its systemd.
# When stdin closes, as it does even if the test is killed, the guest and the folder $2 are removed.
set -euo pipefail

boot() {
  local base=$1 root=/mnt/root pid key
  read -r pid _ </proc/self/stat
  key=$(<"$2/key.pub")
  exec 3<"$base"
  mount -t tmpfs tmpfs /mnt
  mkdir /mnt/upper /mnt/work $root
  mount --no-canonicalize -t overlay -o lowerdir=/proc/self/fd/3,upperdir=/mnt/upper,workdir=/mnt/work overlay $root
  exec 3<&-
  cd $root
  mount -t proc proc proc
  mount --bind -o ro proc/sys proc/sys
  [[ ! -e proc/sysrq-trigger ]] || mount --bind -o ro proc/sysrq-trigger proc/sysrq-trigger
  # These settings belong to the guest's own network namespace.
  mount --bind proc/sys/net proc/sys/net
  mount -o remount,bind,rw proc/sys/net
  mount -t sysfs -o ro sysfs sys
  mount -t cgroup2 cgroup2 sys/fs/cgroup
  mount -t tmpfs -o mode=755 tmpfs dev
  cp -a /dev/{null,zero,full,random,urandom,tty} dev/
  mkdir dev/pts
  mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 devpts dev/pts
  ln -s pts/ptmx dev/ptmx
  for home in root home/deploy; do
    mkdir -p -m 700 $home/.ssh
    (umask 077 && echo "$key" >$home/.ssh/authorized_keys)
    chown -R --reference=$home $home/.ssh
  done
  # ntpd cannot set the machine's clock from here. As packaged it would then not start, and every run would try again.
  mkdir usr/lib/systemd/system/ntpsec.service.d
  printf '%s\n' '[Unit]' ConditionCapability= '[Service]' ExecStart= 'ExecStart=/usr/sbin/ntpd -p /run/ntpd.pid -c /etc/ntpsec/ntp.conf' \
    >usr/lib/systemd/system/ntpsec.service.d/guest.conf
  pivot_root . mnt
  hash -r
  umount -l /mnt
  echo "$pid"
  exec env -i container=other setpriv --bounding-set "$DROPPED" /lib/systemd/systemd </dev/null >/dev/null 2>&1
}

group=$(findmnt -n -f -t cgroup2 -o TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)/cairn-guest-$$
remove() {
  set +e
  # After a killed test nobody reads stderr, where bash reports what it has ended.
  trap '' PIPE
  echo 1 >"$group/cgroup.kill"
  for _ in {1..200}; do
    [[ -d $group ]] || break
    find "$group" -depth -type d -delete 2>/dev/null || sleep 0.05
  done
  rm -rf "$1"
}
folder=$2
trap 'remove "$folder"' EXIT
umask 022
mkdir "$group"
(
  echo "$BASHPID" >"$group/cgroup.procs"
  exec unshare --mount --pid --net --uts --ipc --cgroup --fork --kill-child bash -euc "$(declare -f boot); boot \"\$@\"" boot "$@"
) &
exec >&-
read -r _ || true
