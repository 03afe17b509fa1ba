package ansiblecfg

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-iac/cairn/internal/hosts/value"
)

// In these tables a line, or a part between semicolons, is one setting: NAMES = VALUE|VALUE.
// The values are those at which Ansible does as Cairn does.

// refused settings would change what a run does.
const refused = `
hash_behaviour HASH_BEHAVIOUR = replace
private_role_vars PRIVATE_ROLE_VARS = false
strategy STRATEGY = linear|free|ansible.builtin.linear|ansible.builtin.free
error_on_undefined_vars ERROR_ON_UNDEFINED_VARS = true
jinja2_extensions JINJA2_EXTENSIONS = []
precedence PRECEDENCE = all_inventory,groups_inventory,all_plugins_inventory,all_plugins_play,groups_plugins_inventory,groups_plugins_play
allow_broken_conditionals ALLOW_BROKEN_CONDITIONALS = false
allow_unsafe_lookups = false
null_representation NULL_REPRESENTATION
duplicate_dict_key DUPLICATE_YAML_DICT_KEY = warn|ignore
enable_task_debugger ENABLE_TASK_DEBUGGER = false
facts_modules FACTS_MODULES = smart|setup|ansible.builtin.setup|ansible.legacy.setup
force_valid_group_names TRANSFORM_INVALID_GROUP_CHARS = never|ignore
inventory.host_pattern_mismatch HOST_PATTERN_MISMATCH = warning|ignore
inventory_ignore_extensions inventory.ignore_extensions INVENTORY_IGNORE
inventory_ignore_patterns inventory.ignore_patterns INVENTORY_IGNORE_REGEX
yaml_valid_extensions inventory_plugin_yaml.yaml_valid_extensions YAML_FILENAME_EXT INVENTORY_PLUGIN_EXTS = .yml,.yaml,.json|.yaml,.yml,.json
playbook_vars_root PLAYBOOK_VARS_ROOT = top
run_vars_plugins RUN_VARS_PLUGINS = demand
vars_host_group_vars.stage VARS_PLUGIN_STAGE = all|task
vars_plugins_enabled VARS_ENABLED = host_group_vars|ansible.builtin.host_group_vars
plugin_filters_cfg
task_timeout TASK_TIMEOUT = 0
su SU = false
privilege_escalation.become_allow_same_user BECOME_ALLOW_SAME_USER = false
sudo_become_plugin.chdir SUDO_CHDIR
ssh_connection.pkcs11_provider PKCS11_PROVIDER; PRIVATE_KEY; PRIVATE_KEY_PASSPHRASE
connection.ssh_agent SSH_AGENT = none
`

// warned settings change only a run's look or speed, or make it stop at an error where Ansible would go on.
const warned = `
stdout_callback STDOUT_CALLBACK = default|ansible.builtin.default
callbacks_enabled CALLBACKS_ENABLED; log_path LOG_PATH; debug DEBUG = false
callback_result_format CALLBACK_RESULT_FORMAT = json; callback_format_pretty CALLBACK_FORMAT_PRETTY
callback_result_indentation CALLBACK_RESULT_INDENTATION = 4; check_mode_markers CHECK_MODE_MARKERS = false
display_args_to_stdout DISPLAY_ARGS_TO_STDOUT = false; display_failed_stderr DISPLAY_FAILED_STDERR = false
show_custom_stats SHOW_CUSTOM_STATS = false; show_per_host_start SHOW_PER_HOST_START = false
show_task_path_on_failure SHOW_TASK_PATH_ON_FAILURE = false; verbose_to_stderr VERBOSE_TO_STDERR = false
max_diff_size MAX_DIFF_SIZE; fact_caching CACHE_PLUGIN = memory|ansible.builtin.memory
strategy STRATEGY = linear|ansible.builtin.linear
connection.retries ssh_connection.retries SSH_RETRIES = 0; ssh_connection.verbosity SSH_VERBOSITY = 0
ssh_connection.sshpass_prompt SSHPASS_PROMPT; su_become_plugin.localized_prompts SU_PROMPT_L10N
invalid_task_attribute_failed INVALID_TASK_ATTRIBUTE_FAILED = true; allow_embedded_templates ALLOW_EMBEDDED_TEMPLATES = true
vault_id_match VAULT_ID_MATCH = false; inventory.enable_plugins INVENTORY_ENABLED
selinux.special_context_filesystems SELINUX_SPECIAL_FS
`

// forFallback settings find plugins, which are Python.
const forFallback = `
library LIBRARY; module_utils MODULE_UTILS; action_plugins ACTION_PLUGINS; become_plugins BECOME_PLUGINS
callback_plugins CALLBACK_PLUGINS; connection_plugins CONNECTION_PLUGINS; filter_plugins FILTER_PLUGINS
inventory_plugins INVENTORY_PLUGINS; lookup_plugins LOOKUP_PLUGINS; test_plugins TEST_PLUGINS; vars_plugins VARS_PLUGINS
`

// harmless keys belong to Ansible's own machinery or other commands, or to a setting above.
const harmless = `
action_warnings deprecation_warnings devel_warning system_warnings localhost_warning display_traceback docsite_root_url
cowsay_enabled_stencils cowpath cow_selection nocows editor pager log_filter log_verbosity
no_target_syslog syslog_facility target_log_info retry_files_enabled retry_files_save_path task_debugger_ignore_errors
pipelining interpreter_python internal_poll_interval poll_interval keep_remote_files local_tmp remote_tmp system_tmpdirs async_dir
admin_users common_remote_group allow_world_readable_tmpfiles use_persistent_connections win_async_startup_timeout
module_args module_name module_compression module_ignore_exts module_strict_utf8_response python_module_rlimit_nofile
bin_ansible_callbacks playbook_dir jinja2_native network_group_modules old_plugin_cache_clear validate_action_group_metadata
collections_on_ansible_version_mismatch collections_scan_sys_path fact_caching_connection fact_caching_prefix fact_caching_timeout
cache_plugins cliconf_plugins doc_fragment_plugins httpapi_plugins netconf_plugins strategy_plugins terminal_plugins
vault_identity vault_encrypt_identity vault_encrypt_salt
privilege_escalation.agnostic_become_prompt selinux.libvirt_lxc_noseclabel jinja2.dont_type_filters
connection.pipelining connection.ssh_agent_executable connection.ssh_agent_key_lifetime
inventory.any_unparsed_is_failed inventory.unparsed_is_failed inventory.inventory_unparsed_warning inventory.export
inventory_plugins.use_extra_vars inventory_plugin_script.always_show_stderr
ssh_connection.pipelining ssh_connection.control_path ssh_connection.control_path_dir ssh_connection.password_mechanism
ssh_connection.scp_executable ssh_connection.scp_extra_args ssh_connection.sftp_batch_mode ssh_connection.sftp_executable
ssh_connection.sftp_extra_args ssh_connection.transfer_method ssh_connection.usetty
`

// harmlessSections are so as a whole, with any section whose name starts like one.
const harmlessSections = "galaxy persistent_connection paramiko_connection netconf_connection callback_"

func (r *reader) checkTheRest() {
	r.eachUnlike(refused, func(s *setting, alike string) {
		if alike == "" {
			r.refuse(s, "is not supported, and would change what a run does. Remove it")
		} else {
			r.refuse(s, "would change what a run does. Cairn supports only "+strings.ReplaceAll(alike, "|", " or "))
		}
	})
	r.eachUnlike(warned, func(s *setting, _ string) { r.warnOf(s, "has no effect in Cairn") })
	r.eachUnlike(forFallback, func(s *setting, _ string) { r.warnOf(s, "counts only for tasks that are handed to Ansible") })
	r.checkOtherBecomeMethods()
	r.find(harmless)
	r.warnOfColors()
	for _, s := range r.inFile {
		startsLike := func(section string) bool { return strings.HasPrefix(s.name, section) }
		if !r.asked[s.name] && !slices.ContainsFunc(strings.Fields(harmlessSections), startsLike) {
			r.warnOf(s, "is not a setting of ansible-core 2.20's playbooks, and has no effect")
		}
	}
}

// eachUnlike visits the settings of a table that are set to something other than their listed values.
func (r *reader) eachUnlike(table string, visit func(s *setting, alike string)) {
	for entry := range strings.FieldsFuncSeq(table, func(c rune) bool { return c == '\n' || c == ';' }) {
		names, alike, _ := strings.Cut(entry, " = ")
		s := r.find(names)
		if s == nil {
			continue
		}
		written := strings.Join(strings.Fields(s.text), "")
		if on, isFlag := value.Flag(written); isFlag && (alike == "true" || alike == "false") {
			written = strconv.FormatBool(on)
		}
		if written != "" && !slices.Contains(strings.Split(alike, "|"), written) {
			visit(s, alike)
		}
	}
}

// checkOtherBecomeMethods refuses the settings of a method that only a play or a host could choose.
func (r *reader) checkOtherBecomeMethods() {
	const ofMethod = "@.user #_USER; @.flags #_FLAGS; @.executable #_EXE; @.password #_PASS"
	chosen := r.text(becomeMethod, "sudo")
	for _, method := range []string{"sudo", "su"} {
		if !strings.HasSuffix("."+chosen, "."+method) {
			r.eachUnlike(namesFor(method)(ofMethod), func(s *setting, _ string) {
				r.refuse(s, "is supported only with become_method = "+method+". Set a variable such as ansible_become_user instead")
			})
		}
	}
}

func (r *reader) warnOfColors() {
	areSet := slices.ContainsFunc(r.environ, func(entry string) bool { return strings.HasPrefix(entry, "ANSIBLE_COLOR_") })
	for _, s := range r.inFile {
		if strings.HasPrefix(s.name, "colors.") {
			areSet, r.asked[s.name] = true, true
		}
	}
	if areSet {
		r.warn("the choice of colors has no effect in Cairn")
	}
}
