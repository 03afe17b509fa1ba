package twin

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// HostName is the inventory's name for the place.
const HostName = "twin"

// Ansible runs the tasks in one playbook with --diff, going on after failures, and returns their results.
func Ansible(t testing.TB, place Place, tasks []Task) (results []*value.Dict) {
	t.Helper()
	var text strings.Builder
	var names []string
	text.WriteString("- hosts: all\n  gather_facts: false\n  ignore_errors: true\n  tasks:\n")
	for i, task := range tasks {
		args, err := value.JSON{}.Encode(replaced(task.Args, dirMark, place.Dir))
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, fmt.Sprint("r", i))
		fmt.Fprintf(&text, "  - {%s: !unsafe %s, check_mode: %t, become: %t, register: %s}\n", task.Module, args, task.Check, task.Become, names[i])
	}
	fmt.Fprintf(&text, "  - debug: {msg: 'results:{{ [%s] | to_json | b64encode }}'}\n", strings.Join(names, ", "))
	hosts, err := json.Marshal(map[string]any{"all": map[string]any{"hosts": map[string]any{HostName: place.Vars}}})
	if err != nil {
		t.Fatal(err)
	}
	scratch := t.TempDir()
	playbook, inventory := filepath.Join(place.Dir, "twin.yml"), filepath.Join(scratch, "hosts.yml")
	for path, content := range map[string][]byte{playbook: []byte(text.String()), inventory: hosts} {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	defer os.Remove(playbook)

	words := slices.Concat(place.Prefix, []string{"ansible-playbook", "--diff", "-i", inventory, playbook})
	command := exec.CommandContext(t.Context(), words[0], words[1:]...)
	command.Dir = place.Dir
	command.Env = slices.Concat(os.Environ(), []string{"ANSIBLE_PIPELINING=true", "ANSIBLE_HOME=" + scratch, "LC_ALL=C.UTF-8"}, place.Environ)
	output, err := command.CombinedOutput()
	found := regexp.MustCompile(`"results:([A-Za-z0-9+/=]+)"`).FindSubmatch(output)
	if err != nil || found == nil {
		t.Fatalf("ansible-playbook: %v\n%s", err, output[max(len(output)-4000, 0):])
	}
	data, err := base64.StdEncoding.DecodeString(string(found[1]))
	if err != nil {
		t.Fatal(err)
	}
	list, err := value.ParseJSON(data)
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range list.(*value.List).Items {
		results = append(results, replaced(result.(*value.Dict), place.Dir, dirMark))
	}
	return results
}
