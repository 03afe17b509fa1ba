// Package manual gives tests the commands that the docs show.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
)

// Root is the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

// Read returns a file, by its path in the checkout.
func Read(t testing.TB, page string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(Root(), page))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Blocks returns the shell blocks of a page.
func Blocks(t testing.TB, page string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(Read(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}
