package fallback

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// workspace is a private folder with all that Ansible is given.
type workspace struct {
	dir string
	// token comes before the result in Ansible's output.
	token string
}

const firstRole = "cairn_0"

func (w *workspace) inventory() string { return filepath.Join(w.dir, "inventory.yml") }
func (w *workspace) playbook() string  { return filepath.Join(w.dir, "playbook.yml") }
func (w *workspace) task() string      { return filepath.Join(w.dir, "task.yml") }
func (w *workspace) remove()           { os.RemoveAll(w.dir) }

func prepare(t Task, environFile string) (*workspace, error) {
	inventory, err := t.inventory()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "cairn-ansible")
	if err != nil {
		return nil, err
	}
	w := &workspace{dir: dir, token: rand.Text()}
	if t.Dir != "" {
		// The ad hoc command finds these by itself, but the playbook that only checks does not.
		err = os.Symlink(filepath.Join(t.Dir, "collections"), filepath.Join(dir, "collections"))
	}
	err = errors.Join(err, write(w.inventory(), inventory), write(w.task(), t.tasks(environFile, w.token)), w.writeRoles(t),
		write(w.playbook(), value.NewList(value.NewDict("hosts", "all", "roles", value.NewList(firstRole), "tasks", w.bringIn("import_tasks")))))
	if err != nil {
		w.remove()
		return nil, err
	}
	return w, nil
}

func (w *workspace) bringIn(action string) *value.List {
	return value.NewList(value.NewDict("ansible.builtin."+action, value.NewDict("file", w.task())))
}

func write(path string, v any) error {
	text, err := toYAML(v)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
}

// writeRoles makes a role of each folder to search, which depends on the next nearer. The nearest includes the task,
// by when the modules of all are known.
func (w *workspace) writeRoles(t Task) error {
	folders := slices.Compact(append(slices.Clone(t.SearchPath), t.Dir))
	slices.Reverse(folders)
	var problems []error
	for i, folder := range folders {
		role := filepath.Join(w.dir, "roles", "cairn_"+strconv.Itoa(i))
		if i == len(folders)-1 {
			problems = append(problems, write(filepath.Join(role, "tasks", "main.yml"), w.bringIn("include_tasks")))
		} else {
			next := filepath.Join(w.dir, "roles", "cairn_"+strconv.Itoa(i+1))
			problems = append(problems, write(filepath.Join(role, "meta", "main.yml"), value.NewDict("dependencies", value.NewList(next))))
		}
		problems = append(problems, linkContents(folder, role))
	}
	return errors.Join(problems...)
}

// linkContents leaves out what Ansible would run or load by itself.
func linkContents(folder, role string) error {
	if folder == "" {
		return nil
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		switch entry.Name() {
		case "tasks", "meta", "handlers", "vars", "defaults", "callback_plugins", "vars_plugins", "strategy_plugins":
		default:
			err = errors.Join(err, os.Symlink(filepath.Join(folder, entry.Name()), filepath.Join(role, entry.Name())))
		}
	}
	return err
}

// overrides keep the user's settings from prompting, logging, or changing what is printed. Those for modules still hold.
const overrides = `LOAD_CALLBACK_PLUGINS=0 VERBOSITY=0 DEBUG=0 NO_LOG=0 NOCOLOR=1 FORCE_COLOR=0 NOCOWS=1 CALLBACK_RESULT_FORMAT=json
	ASK_PASS=0 BECOME_ASK_PASS=0 ASK_VAULT_PASS=0 ENABLE_TASK_DEBUGGER=0 STRATEGY=linear RUN_TAGS=all SKIP_TAGS=never ANY_ERRORS_FATAL=0
	INVENTORY_ENABLED=yaml YAML_FILENAME_EXT=.yml VARS_ENABLED=, CACHE_PLUGIN=memory KEEP_REMOTE_FILES=0 RETRY_FILES_ENABLED=0 TASK_TIMEOUT=0`

func (w *workspace) settings(t Task) []string {
	settings := append(strings.Fields(overrides), "LOG_PATH="+os.DevNull, "LOCAL_TEMP="+filepath.Join(w.dir, "tmp"),
		"ROLES_PATH="+filepath.Join(w.dir, "roles"), "CALLBACK_PLUGINS="+filepath.Join(w.dir, "none"), "CALLBACKS_ENABLED=ansible.builtin.minimal")
	if len(t.CollectionsPath) > 0 {
		settings = append(settings, "COLLECTIONS_PATH="+strings.Join(t.CollectionsPath, string(os.PathListSeparator)))
	}
	for i := range settings {
		settings[i] = "ANSIBLE_" + settings[i]
	}
	return append(settings, "SSH_ASKPASS_REQUIRE="+map[bool]string{true: "never", false: "force"}[t.Target.Password == ""])
}
