//go:build unix

package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cairn-iac/cairn/test/manual"
)

func init() { commands["manual"] = positive("PAGE NUMBER|all [SHOWN USED]...", 2, runBlocks) }

// runBlocks gives a page's commands to one shell, with the script's values in the place of its examples.
func runBlocks(ts *testscript.TestScript, args []string) {
	blocks := manual.Blocks(ts.Value(testKey{}).(testing.TB), args[0])
	if args[1] != "all" {
		number, err := strconv.Atoi(args[1])
		ts.Check(err)
		blocks = blocks[number-1 : number]
	}
	ts.Check(ts.Exec("sh", "-ec", "exec 2>&1\n"+strings.NewReplacer(args[2:]...).Replace(strings.Join(blocks, ""))))
}

func TestManualScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/manual", nil, append(goEnviron(t), "CHECKOUT="+manual.Root())...)
}

// find returns the files that match patterns, by their paths in the checkout.
func find(t *testing.T, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(manual.Root(), pattern))
		must(t, err)
		if len(found) == 0 {
			t.Fatal("nothing matches " + pattern)
		}
		for _, path := range found {
			paths = append(paths, strings.TrimPrefix(path, manual.Root()+string(os.PathSeparator)))
		}
	}
	return paths
}

func pages(t *testing.T) []string { return find(t, "*.md", "docs/*.md", "*/*/README.md") }

func TestEachBlockOfTheDocsIsRun(t *testing.T) {
	var scripts string
	for _, script := range find(t, "test/e2e/testdata/*/*.txtar") {
		scripts += manual.Read(t, script)
	}
	// test/server runs these whole.
	others := []string{"docs/tutorial.md", "docs/server.md"}
	for _, page := range pages(t) {
		for i := range manual.Blocks(t, page) {
			if !slices.Contains(others, page) && !regexp.MustCompile(fmt.Sprintf(`(?m)^manual %s (all|%d)\b`, page, i+1)).MatchString(scripts) {
				t.Errorf("no script runs block %d of %s", i+1, page)
			}
		}
	}
}

func TestCommandsInSentencesExist(t *testing.T) {
	inline := regexp.MustCompile("`cairn((?: [a-z][a-z-]*){1,2})([^`]*)`")
	for _, page := range pages(t) {
		for _, match := range inline.FindAllStringSubmatch(manual.Read(t, page), -1) {
			words := strings.Fields(match[1])
			help, err := exec.Command("cairn", append(words, "-help")...).CombinedOutput()
			if err != nil || !strings.Contains(string(help), match[1]) {
				t.Errorf("%s shows %s, which is no command:\n%s", page, match[0], help)
			}
			for _, flag := range regexp.MustCompile(`[ \[]--?([a-z][a-z-]*)`).FindAllStringSubmatch(match[2], -1) {
				if flag[1] != "help" && !regexp.MustCompile(`(?m)^  -`+flag[1]+`[= ]`).Match(help) {
					t.Errorf("%s shows %s, which has no option -%s", page, match[0], flag[1])
				}
			}
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	link, punctuation := regexp.MustCompile(`\]\(([^:#) ]*)(?:#([^)]*))?\)`), regexp.MustCompile(`[^\pL\pN _\n#-]`)
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(manual.Read(t, page), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if find(t, target); match[2] == "" {
				continue
			}
			text := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(manual.Read(t, target)), ""), " ", "-")
			if !strings.Contains(text, "#-"+match[2]+"\n") {
				t.Errorf("%s links to #%s, which %s lacks", page, match[2], target)
			}
		}
	}
}
