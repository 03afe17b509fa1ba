//go:build peers

package inventory_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/keyvalue"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// listingCallback prints the arguments of each task of a play, of which none needs to run.
const listingCallback = `
import base64, json
from ansible.plugins.callback import CallbackBase

class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0

    def v2_playbook_on_play_start(self, play):
        for block in play.tasks:
            for task in block.block:
                print("@@%s@@" % base64.b64encode(json.dumps(dict(task.args)).encode()).decode(), flush=True)
`

func TestFreeFormArguments(t *testing.T) {
	t.Parallel()
	p, d := newProject(t, map[string]string{"callback_plugins/listing.py": listingCallback}), newDice()
	isKey := func(key string) bool { return slices.Contains([]string{"chdir", "creates"}, key) }
	var texts []string
	var ours []*value.Dict
	var tasks string
	for len(texts) < 500**scale {
		text := d.phrase(12, " ", " ", " ", "  ", "\n", "\n", "\t", "a", "é", " chdir=", " creates=", "k=", "=", `"`, "'", `"x  y"`, `\`, ` \`, `\\`, `\n`, `\101`, `\x41`, `\u00e9`,
			`\=`, "{{", "}}", "{{ v }}", "{% if v %}", "{# c #}", "#")
		args, rest, err := keyvalue.ParseFreeForm(value.Template{Text: text}, isKey)
		if err != nil {
			continue // One such task would end the whole run.
		} else if rest.Text != "" {
			args.Set("_raw_params", rest)
		}
		quoted, err := json.Marshal(text)
		p.must(err)
		texts, ours, tasks = append(texts, text), append(ours, args), tasks+"  - shell: "+string(quoted)+"\n"
	}
	shown := p.play(tasks, "--tags", "none")
	if len(shown) != len(texts) {
		t.Fatalf("Ansible showed %d of %d tasks", len(shown), len(texts))
	}
	for i, text := range texts {
		theirs := shown[i].(*value.Dict)
		if theirs.Get("_raw_params") == "" {
			theirs.Delete("_raw_params")
		}
		p.same(strconv.Quote(text), ours[i], theirs)
	}
}
