prose: It was a long sentence, and it went on well past the eightieth column of the page before it ended.
derived: "{{ users | length }}"
broken: "{{ nope }}"
aliased: {a: &list [1], b: *list}
repeated: {a: "{{ users }}", b: "{{ users }}"}
users:
  - {name: bob, uid: 1001, shell: sh, groups: [adm, dev], admin: true}
  - {name: Carol, uid: 1000, shell: SH, groups: [dev]}
  - {name: alice, uid: 1002, shell: sh, groups: [adm, ops], admin: false}
awkward: [
  "", " ", a, " a", "a ", "a b", "yes", "No", "y", "on", "null", "~", "=", "<<", "1", "-1", "0644", "089", "0x1F", "0o7", "1_000", "1:30", "1.5", "1.", ".5", "-.5",
  "1e3", "1.0e+3", ".inf", ".NaN", "1.2.3", "2024-01-02", "2024-1-2 03:04:05", "-", "- a", "-a", "--- a", "...", "?", "? a", "?a", ":", ":a", "a:", "a: b", "a:b",
  "#a", "a #b", "a#b", "a,b", "[a]", "a[0]", "{a}", "&a", "*a", "!a", "|", ">", "'a'", "it's", "\"a\"", "%a", "@a", "`a", "a\\b", "http://example.com/?a=b",
  "a\n", "a\nb", "\na", "a\n\nb\n\n", "a \nb", "a\n b", "a\tb", "a\r\nb", "\e[0m", "é", "a\_b", "a\Nb", "a\Lb", "😀", "\uFEFFa",
  "one two  three   four five six seven", "one: two  three four five 'six' seven\neight nine ten", "tab\tone two  three   four five six seven ",
]
