package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const oldProgram = `package main

import (
	"fmt"
	"io/ioutil"
	"runtime/debug"
	"strings"

	"example.test/dependency"
	lib "example.test/m/_lib"
)

func main() {
	text, err := ioutil.ReadAll(strings.NewReader("hello"))
	fmt.Println(string(text), err, dependency.Name, closures(), pointers(), *lib.Last())
	info, _ := debug.ReadBuildInfo()
	for _, s := range info.Settings {
		if s.Key == "DefaultGODEBUG" {
			fmt.Println(s.Value)
		}
	}
}
`

func oldModule(t *testing.T, goLine string) project {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"main.go":     "\ufeff" + strings.ReplaceAll(oldProgram, "\n", "\r\n"),
		"closures.go": "// +build !plan9\n\npackage main\n\nfunc closures() int {\n\tvar f []func() int\n\tfor i := 0; i < 2; i++ {\n\t\tf = append(f, func() int { return i })\n\t}\n\treturn f[0]()\n}\n",
		"pointers.go": "package main\n\ntype n int\n\nfunc (x *n) self() *n { return x }\n\nfunc pointers() n {\n\tvar p []*n\n\tfor _, x := range []n{1, 2} {\n\t\tp = append(p, x.self())\n\t}\n\treturn *p[0]\n}\n",
		"a_plan9.go":  "package main\n\nfunc closures() (n int) {\n\tfor i := range \"ab\" {\n\t\tdefer func() { n += i }()\n\t}\n\treturn 0\n}\n",
		"_lib/l.go":   "package lib\n\nfunc Last() (p *int) {\n\tfor i := 0; i < 3; i++ {\n\t\tp = &i\n\t}\n\treturn p\n}\n",
		"e/go.mod":    "module example.test/e\n\nreplace example.test/m => ../\n",
		"d/go.mod":    "module example.test/dependency\n",
		"d/d.go":      "package dependency\n\nconst Name = \"d\"\n",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	p := newProject(t, files, "module example.test/m\n\ngo "+goLine+"\n\nrequire example.test/dependency v0.0.0\n\nreplace example.test/dependency => ./d\n")
	p.must("go", "mod", "vendor")
	return p
}

func TestAnOldModuleKeepsItsMeaning(t *testing.T) {
	for goLine, oldLoops := range map[string]bool{"1.16": true, "1.22.0": false} {
		p := oldModule(t, goLine)
		printed := p.must("go", "run", ".")
		from, err := filepath.Rel(p.dir, clone)
		check(t, err)
		report := p.must(tool, "-from", from, "./...")
		if got := p.must("go", "run", "-mod=vendor", "."); got != printed || !strings.Contains(report, "no longer says "+goLine) || !strings.Contains(report, "In e,") {
			t.Errorf("go %s: it printed\n%s\nand now\n%s\nThe report is:\n%s", goLine, printed, got, report)
		}
		files := p.files()
		if main := files["main.go"]; !strings.HasPrefix(main, "\ufeffpackage main\r\n") || !strings.Contains(main, "poolio.ReadAll") {
			t.Errorf("main.go became %q", main)
		}
		if strings.HasPrefix(files["a_plan9.go"], "//go:build go1.21\n") != oldLoops {
			t.Errorf("go %s: another system's file became:\n%s", goLine, files["a_plan9.go"])
		}
	}
}

func TestAFailureChangesNothing(t *testing.T) {
	p := oldModule(t, "1.21")
	p.wantRefusal("not a clone of poolio", tool, "-from", "d", "./...")

	hollow := t.TempDir()
	check(t, os.WriteFile(filepath.Join(hollow, "go.mod"), []byte("module github.com/poolio/poolio\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(hollow, "p.go"), []byte("package poolio\n"), 0o600))
	p.wantRefusal("would not build", tool, "-from", hollow, "./...")

	t.Setenv("GOPROXY", "off")
	p.wantRefusal("-from", tool, "./...")

	p.write("vendor/example.test/dependency/d.go", "package dependency\n\nconst Name = \"patched\"\n")
	p.wantRefusal("d.go is not what", tool, "-from", clone, "./...")

	p.write("broken.go", "package main\n\nvar _ int = \"\"\n")
	p.wantRefusal("broken.go:3", tool, "-from", clone, "./...")
}

func TestANewerGoAsksForARebuild(t *testing.T) {
	p := newProject(t, fstest.MapFS{"go.go": {Data: []byte("package main\n\nfunc main() { println(\"go1.99.0\") }\n")}}, "module go.test/go\n")
	p.must("go", "build", "-o", p.dir)
	t.Setenv("PATH", p.dir)
	p.wantRefusal("rebuild it", tool, "./...")
}

func TestLeastGoIsPoolios(t *testing.T) {
	file, err := readGoMod(clone)
	if check(t, err); goLine(file) != leastGo {
		t.Errorf("poolio needs go %s", goLine(file))
	}
}
