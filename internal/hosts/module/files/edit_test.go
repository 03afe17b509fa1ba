//go:build unix

package files_test

import (
	"strings"
	"testing"

	"github.com/cairn-iac/cairn/internal/hosts/module/files"
	"github.com/cairn-iac/cairn/internal/hosts/value"
)

func TestEdits(t *testing.T) {
	b := newBench(t)
	for _, test := range []struct{ module, args, before, after string }{
		{"lineinfile", `regexp: "^[ax]$", line: x`, "a\r\n\xe9\r\nz", "x\r\n\xe9\r\nz"},
		{"lineinfile", `line: x`, "a\r\n\xe9", "a\r\n\xe9\r\nx\r\n"},
		{"lineinfile", `regexp: ^a, line: ab`, "\uFEFFa\n", "\uFEFFab\n"},
		{"lineinfile", `line: x, insertbefore: BOF`, "\uFEFFa\n", "\uFEFFx\na\n"},
		{"lineinfile", `line: x, insertafter: a`, "a", "a\nx\n"},
		{"replace", `regexp: "b$", replace: 'x\ny'`, "\xe9\r\nb\r\nc\nb", "\xe9\r\nx\r\ny\r\nc\nx\r\ny"},
		{"replace", `regexp: 'b\n', after: a, before: z`, "b\r\na\r\nb\r\nz\r\nb\r\n", "b\r\na\r\nz\r\nb\r\n"},
		{"blockinfile", `block: new, marker: "{mark}"`, "\xe9\r\nBEGIN\r\nold\r\nEND\r\n", "\xe9\r\nBEGIN\nnew\nEND\n"},

		{"ini_file", `section: s, option: o, value: 1`, "[t]\no = 2", "[t]\no = 2\n[s]\no = 1\n"},
		{"ini_file", `section: s, option: o, value: 1`, "[s]\r\nother = 2\r\n\r\n# on t\r\n[t]\r\n", "[s]\r\nother = 2\r\no = 1\r\n\r\n# on t\r\n[t]\r\n"},
		{"ini_file", `section: s, option: o, value: 1, no_extra_spaces: true`, "[s]\no = 2\no = 3\n", "[s]\no=1\n"},
		{"ini_file", `section: s, option: o, value: 1`, "[s]\n; o = 2\nz = 0\n", "[s]\no = 1\nz = 0\n"},
		{"ini_file", `section: s, option: o, value: 1, modify_inactive_option: false`, "[s]\n#o=2\n", "[s]\no = 1\n#o=2\n"},
		{"ini_file", `section: s, option: o, values: [1, 2], exclusive: false, ignore_spaces: true`, "[s]\no=1\no=3\n", "[s]\no=1\no=3\no = 2\n"},
		{"ini_file", `option: o, value: ""`, "a = 1\n[s]\no = 2\n", "a = 1\no = \n[s]\no = 2\n"},
		{"ini_file", `section: s, option: o, allow_no_value: true`, "[s]\n", "[s]\no\n"},
		{"ini_file", `section: s, option: o, state: absent`, "[s]\no = 1\n#o = 2\no = 3\n", "[s]\n#o = 2\n"},
		{"ini_file", `section: s, option: o, value: 1, state: absent, exclusive: false`, "[s]\no = 1\no = 3\n", "[s]\no = 3\n"},
		{"ini_file", `section: s, state: absent`, "[ s ]\no = 1\n[st]\no = 1\n", "[st]\no = 1\n"},
		{"ini_file", `section: s`, "[t]\n", "[t]\n[s]\n"},
	} {
		b.put("t/text", test.before)
		task := test.module + ": {path: t/text, " + test.args + "}"
		b.expect("changed", task)
		b.has("t/text", test.after)
		b.expect("ok", task)
	}
}

func TestDiffs(t *testing.T) {
	b := newBench(t)
	for task, want := range map[string]string{
		`copy: {content: "new\n", dest: t/plain1}`: `[{'before_header': 't/plain1', 'after_header': 't/plain1', 'before': 'plain\n', 'after': 'new\n'}]`,
		`copy: {src: binary, dest: t/plain1}`:      `[{'prepared': 'diff skipped: the content of t/plain1 is binary\n'}]`,
		`lineinfile: {path: t/plain1, line: x, mode: "0600"}`: `[{'before_header': 't/plain1 (content)', 'after_header': 't/plain1 (content)', ` +
			`'before': 'plain\n', 'after': 'plain\nx\n'}, {'before': {'mode': '0644'}, 'after': {'mode': '0600'}, ` +
			`'before_header': 't/plain1 (file attributes)', 'after_header': 't/plain1 (file attributes)'}]`,
	} {
		if got := value.Repr(b.expect("changed", task+", check_mode: true").Get("diff")); got != want {
			t.Errorf("%s\n got %s\nwant %s", task, got, want)
		}
	}
	if diff := files.Diff("big", nil, []byte(strings.Repeat("a", 104449))); diff.Has("after") || !diff.Has("prepared") {
		t.Errorf("the diff of a large file has %v", diff.Keys())
	}
}
