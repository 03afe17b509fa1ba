// Package sshd runs OpenSSH's server on loopback for tests and benchmarks, and says how to log in to one.
package sshd

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/cairn-iac/cairn/internal/hosts/shell"
)

// Account is a user of a server on loopback.
type Account struct {
	User string
	// Home is set if it is a folder of this machine.
	Home string
	// SSHConfig is a file for ssh -F, which has the port and the keys, whatever the host is called.
	SSHConfig string
	port      int
}

// WriteKey makes a private key, and beside it the public one, which it returns.
func WriteKey(path string) (public string, err error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	signer, signerErr := ssh.NewSignerFromKey(key)
	if err = errors.Join(err, signerErr); err != nil {
		return "", err
	}
	public = strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey()))) + " guest-key\n"
	return public, errors.Join(os.WriteFile(path, pem.EncodeToMemory(block), 0o600), os.WriteFile(path+".pub", []byte(public), 0o600))
}

const clientConfig = `HostName 127.0.0.1
Port %d
IdentityFile "%[2]s/key"
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile "%[2]s/known_hosts"
GlobalKnownHostsFile none
`

// Configure writes the client's files into a folder that has its key, as "key".
func Configure(dir string, port int, hostKey string) (Account, error) {
	account := Account{SSHConfig: filepath.Join(dir, "ssh_config"), port: port}
	return account, errors.Join(os.WriteFile(account.SSHConfig, fmt.Appendf(nil, clientConfig, port, dir), 0o600),
		os.WriteFile(filepath.Join(dir, "known_hosts"), fmt.Appendf(nil, "[127.0.0.1]:%d %s", port, hostKey), 0o600))
}

// Target checks the host's key.
func (a Account) Target() shell.Target {
	return shell.Target{Host: "127.0.0.1", Port: a.port, User: a.User, Arguments: "-F " + a.SSHConfig}
}

// InventoryVars serve both Cairn and Ansible.
func (a Account) InventoryVars() map[string]string {
	variables := map[string]string{
		"ansible_host": "127.0.0.1", "ansible_port": strconv.Itoa(a.port), "ansible_user": a.User,
		"ansible_ssh_common_args": "-F " + a.SSHConfig, "ansible_python_interpreter": "/usr/bin/python3",
	}
	if a.Home != "" {
		variables["home"], variables["ansible_remote_tmp"] = a.Home, a.Home+"/.ansible/tmp"
	}
	return variables
}

// InventoryLine returns the line of an INI inventory for a host of that name.
func (a Account) InventoryLine(name string) string {
	variables := a.InventoryVars()
	for _, key := range slices.Sorted(maps.Keys(variables)) {
		name += fmt.Sprintf(" %s=%q", key, variables[key])
	}
	return name + "\n"
}
