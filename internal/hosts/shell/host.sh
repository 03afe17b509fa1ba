# What a shell on the host is told first. After it come requests, as more shell text, each sent only when the last is answered.
#
# A script writes to two named pipes, which two cats pass on, so a request costs a single fork. Each cat is given its pipe many
# times over, with an end mark between, which it reaches only once nothing holds the pipe. If the mark does not come, a daemon was
# left behind, and the pipes are given up for new ones.
#
# Descriptors: 3 and 4 are the pipes, 5 is the connection's stderr, and 6 keeps the sweeper waiting.
exec 5>&2 2>/dev/null
[ -r "$PWD" ] || cd || cd /
_c_folder= _c_left=0 _c_made=0

_c_mark() { printf '\036@TOKEN@%s%03d' "$1" "${2:-0}"; }
_c_fail() { _c_mark "$1"; exit 1; }

# The sweeper outlives this shell, however that ends.
_c_sweep() {
	trap '' HUP INT TERM
	cd "$_c_folder"
	cat -u @OUT@ - <&7 &
	_c_out=$!
	cat -u @ERR@ - <&7 >&5 &
	read -r _c_line <&7
	kill -9 "$_c_out" "$!"
	wait
	cd /
	rm -rf "$_c_folder"
}

_c_stop() { exec 6>&-; wait; _c_left=0; }
_c_sync() { _c_mark S; _c_mark S >&5; }

_c_start() {
	_c_stop
	_c_made=$((_c_made + 1))
	trap 'case $_c_folder in */.cairn-@NAME@-*) rm -rf "$_c_folder" ;; esac; exit 1' HUP INT TERM
	for _c_folder in "${TMPDIR:-/tmp}" /tmp /var/tmp /dev/shm "$HOME"; do
		case $_c_folder in /*) ;; *) continue ;; esac
		_c_folder=$_c_folder/.cairn-@NAME@-$_c_made
		mkdir -m 700 "$_c_folder" || continue
		if mkfifo "$_c_folder/o" "$_c_folder/e" "$_c_folder/w" && _c_mark E >"$_c_folder/m"; then
			_c_sweep 7<"$_c_folder/w" &
			exec 6>"$_c_folder/w"
			trap - HUP INT TERM
			_c_left=@RUNS@
			return
		fi
		rm -rf "$_c_folder"
	done
	_c_fail T
}

# A task may have emptied the temporary folder, or mounted another over it.
_c_prepare() {
	[ "$_c_left" -gt 0 ] && [ -p "$_c_folder/o" ] && [ -p "$_c_folder/e" ] && [ -s "$_c_folder/m" ] || _c_start
	_c_left=$((_c_left - 1))
}

# Receives $2 bytes into $1. Short of that the shell ends, so that the rest is never taken for commands.
_c_receive() {
	_c_mark R
	if echo | head -c 1 >/dev/null; then
		head -c "$2" >"$1" && [ $(($(wc -c <"$1"))) -eq "$2" ] || _c_fail I
		return
	fi
	# Not every head has -c, and dd counts reads, which may be short.
	_c_due=$2
	while [ "$_c_due" -gt 0 ]; do
		_c_was=$_c_due _c_block=$((_c_due < 16384 ? _c_due : 16384))
		dd bs="$_c_block" count=$((_c_due / _c_block)) >>"$1" || _c_fail I
		_c_due=$(($2 - $(wc -c <"$1")))
		[ "$_c_due" -lt "$_c_was" ] || _c_fail I
	done
}

_c_begin() { exec 3>"$_c_folder/o" 4>"$_c_folder/e"; }
_c_end() { _c_mark D "$1" >&3; _c_mark D >&4; exec 3>&- 4>&-; }

# Says whether printf is built in: if not, input given to it would show among the processes.
_c_path=$PATH PATH=/dev/null
printf ''
_c_status=$? PATH=$_c_path
_c_mark S "$_c_status"; _c_mark S >&5
