package conformance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestCodeInTheManualIsThatOfAnExample(t *testing.T) {
	t.Chdir(projectRoot)
	read := func(name string) string {
		data, err := os.ReadFile(name)
		wantErr(t, err, nil)
		return strings.NewReplacer("\t", "", "\r", "").Replace(string(data))
	}
	var examples string
	for _, pattern := range []string{"example*_test.go", "*/example*_test.go"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			examples += read(file)
		}
	}
	pages, _ := filepath.Glob("docs/*.md")
	found := 0
	for _, page := range append(pages, "README.md") {
		for _, block := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(page), -1) {
			found++
			if !strings.Contains(examples, block[1]) {
				t.Errorf("%s has code that no example has:\n%s", page, block[1])
			}
		}
	}
	if found == 0 {
		t.Error("no code found")
	}
}
