//go:build unix && peers

package playbooks_test

import (
	"flag"
	"os/exec"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "write what Ansible prints into the archives")

func TestAnsible(t *testing.T) {
	program, err := exec.LookPath("ansible-playbook")
	must(t, err)
	program, err = filepath.EvalSymlinks(program)
	must(t, err)
	compare(t, *update, []string{"ANSIBLE_PYTHON_INTERPRETER=" + filepath.Join(filepath.Dir(program), "python3"), "ANSIBLE_PIPELINING=1"}, program)
}
