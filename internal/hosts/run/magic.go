package run

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func magicNames() []string {
	return strings.Fields("ansible_check_mode ansible_diff_mode ansible_facts ansible_forks ansible_play_batch ansible_play_hosts ansible_play_hosts_all" +
		" ansible_play_name ansible_run_tags ansible_skip_tags ansible_verbosity ansible_version groups playbook_dir role_name role_path")
}

// magic returns the variables that the run itself sets.
func (s *scope) magic(name string) (any, bool) {
	switch name {
	case "hostvars":
		return hostVariables{s}, true
	case "groups":
		return s.Hosts.Groups(), true
	case "ansible_check_mode":
		return s.Check, true
	case "ansible_diff_mode":
		return s.Diff, true
	case "ansible_forks":
		return s.Forks, true
	case "ansible_verbosity":
		return s.Verbosity, true
	case "ansible_run_tags":
		return value.NewList(s.wantedTags()...), true
	case "ansible_skip_tags":
		return value.NewList(s.SkipTags...), true
	case "ansible_limit":
		return s.Limit, s.Limit != ""
	case "ansible_inventory_sources":
		return value.NewList(s.Hosts.Sources()...), true
	case "ansible_config_file":
		return map[bool]any{true: s.File}[s.File != ""], true
	case "ansible_version":
		// Roles ask for the release whose behaviour they get.
		return value.NewDict("string", "2.20.3", "full", "2.20.3", "major", 2, "minor", 20, "revision", 3), true
	case "ansible_facts":
		if s.host != nil {
			return cmp.Or(s.host.knows().facts, value.NewDict()), true
		}
	}
	if s.task == nil {
		return nil, false
	} else if v, has := s.ofTask(name); has || s.batch == nil {
		return v, has
	}
	return s.ofBatch(name)
}

func (s *scope) ofTask(name string) (any, bool) {
	role := s.task.Role
	switch name {
	case "playbook_dir":
		return s.task.Play.Dir, true
	case "ansible_search_path":
		return value.NewList(s.task.SearchPath()...), true
	case "role_names", "ansible_role_names", "ansible_play_role_names":
		_, _, names := s.task.Play.Roles()
		return value.NewList(names...), true
	}
	if role == nil {
		return nil, false
	}
	switch name {
	case "role_path":
		return role.Path, true
	case "role_name":
		return filepath.Base(strings.TrimPrefix(role.Name, role.Collection+".")), true
	case "ansible_role_name":
		return role.Name, true
	case "ansible_collection_name":
		return map[bool]any{true: role.Collection}[role.Collection != ""], true
	case "ansible_parent_role_names", "ansible_parent_role_paths":
		parents := value.NewList[any]()
		for r := role; r.Parent != nil; r = r.Parent {
			if r.IsCalled {
				parents.Items = append(parents.Items, map[bool]string{true: r.Parent.Name, false: r.Parent.Path}[strings.HasSuffix(name, "names")])
			}
		}
		return parents, len(parents.Items) > 0
	}
	return nil, false
}

func (s *scope) ofBatch(name string) (any, bool) {
	switch b := s.batch; name {
	case "ansible_play_name":
		return b.name, true
	case "ansible_play_hosts_all":
		return value.NewList(namesOf(b.all)...), true
	case "ansible_play_hosts":
		return value.NewList(namesOf(b.present(s.standing(b.all)))...), true
	case "ansible_play_batch", "play_hosts":
		return value.NewList(namesOf(b.present(s.standing(b.hosts)))...), true
	}
	return nil, false
}

// usual returns what a variable is if nothing sets it.
func (s *scope) usual(name string) (any, bool) {
	switch {
	case name == "ansible_managed":
		return s.Managed, s.Managed != ""
	case s.host == nil:
		return nil, false
	case name == "inventory_hostname" || (name == "ansible_host" && s.task != nil):
		return s.host.name, true
	case s.task == nil:
		return nil, false
	case name == "ansible_connection":
		return cmp.Or(s.task.Keyword("connection"), any(cmp.Or(s.Connection, "ssh"))), true
	case name == "ansible_user":
		user := cmp.Or(s.task.Keyword("remote_user"), any(s.User))
		return user, user != ""
	}
	return nil, false
}
