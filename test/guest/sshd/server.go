package sshd

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/cairn-iac/cairn/test/port"
)

// Server has accounts that only it knows. All are the user who started it, or nobody if that is root.
type Server struct {
	Accounts []Account
	keeper   *exec.Cmd
	lifeline io.Closer
}

const serverConfig = `ListenAddress 127.0.0.1:%[1]d
HostKey %[2]s/server/host_key
AuthorizedKeysFile %[2]s/server/authorized
SshdSessionPath %[2]s/openssh/libexec/sshd-session
SshdAuthPath %[2]s/openssh/libexec/sshd-auth
Subsystem sftp internal-sftp
PermitOpen 127.0.0.1:%[1]d
PasswordAuthentication no
KbdInteractiveAuthentication no
PerSourcePenalties no
MaxStartups 1000
StrictModes no
PidFile none
`

// keeperScript ends sshd and removes its folder when stdin closes, as it does even if the caller is killed.
// nobody may not enter root's home, so it gets a copy of the programs.
const keeperScript = `
trap '' INT
dir=$1 as=
umask 022
if [ "$(id -u)" = 0 ]; then
	as='setpriv --reuid 65534 --regid 65534 --clear-groups'
	cp -RP "$2/." "$dir/openssh" && chown -R 65534:65534 "$dir/server" "$dir/home" && chmod 755 "$dir"
else
	ln -s "$2" "$dir/openssh"
fi
$as env -i LD_PRELOAD="$dir/openssh/lib/libnss_wrapper.so" NSS_WRAPPER_PASSWD="$dir/server/passwd" NSS_WRAPPER_GROUP="$dir/server/group" \
	"$dir/openssh/bin/sshd" -D -e -f "$dir/server/config" 2>"$dir/log" &
read -r _
kill $!
wait
rm -rf "$dir"`

// Start runs the sshd that scripts/tools has installed in a folder.
func Start(installed string, accounts int) (*Server, error) {
	if installed == "" {
		return nil, errors.New("CAIRN_OPENSSH is not set; run make test-all")
	}
	dir, err := os.MkdirTemp("", "sshd")
	if err != nil {
		return nil, err
	}
	s := &Server{keeper: exec.Command("/bin/sh", "-c", keeperScript, "sshd", dir, installed)}
	s.keeper.Dir = "/"
	number := port.Free()
	if err = s.writeFiles(dir, number, accounts); err == nil {
		s.lifeline, err = s.keeper.StdinPipe()
	}
	if err == nil {
		err = s.keeper.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(number)); err == nil {
			return s, conn.Close()
		}
	}
	log, _ := os.ReadFile(dir + "/log") // It may not have got so far.
	s.Stop()
	return nil, fmt.Errorf("sshd did not start: %s", log)
}

func (s *Server) writeFiles(dir string, number, accounts int) error {
	uid, gid := os.Getuid(), os.Getgid()
	if uid == 0 {
		uid, gid = 65534, 65534
	}
	problems := []error{os.Mkdir(dir+"/server", 0o700)}
	userKey, userErr := WriteKey(dir + "/key")
	hostKey, hostErr := WriteKey(dir + "/server/host_key")
	account, err := Configure(dir, number, hostKey)
	var passwd []byte
	for i := range accounts {
		account.User = "host" + strconv.Itoa(i+1)
		account.Home = dir + "/home/" + account.User
		passwd = fmt.Appendf(passwd, "%s:x:%d:%d::%s:/bin/sh\n", account.User, uid, gid, account.Home)
		s.Accounts, problems = append(s.Accounts, account), append(problems, os.MkdirAll(account.Home, 0o755))
	}
	for name, content := range map[string]string{
		"authorized": userKey, "passwd": string(passwd), "group": fmt.Sprintf("hosts:x:%d:\n", gid), "config": fmt.Sprintf(serverConfig, number, dir),
	} {
		problems = append(problems, os.WriteFile(dir+"/server/"+name, []byte(content), 0o600))
	}
	return errors.Join(append(problems, userErr, hostErr, err)...)
}

// Stop also removes the homes.
func (s *Server) Stop() {
	s.lifeline.Close()
	_ = s.keeper.Wait() // Nothing can be done about a folder that stays.
}
