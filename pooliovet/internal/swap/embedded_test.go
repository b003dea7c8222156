package swap

import (
	"bufio"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestGainedMethodsAreThoseOfTheAPI(t *testing.T) {
	api, err := os.ReadFile("../../../api.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, standard := range []reflect.Type{
		reflect.TypeFor[*bufio.Reader](), reflect.TypeFor[*bufio.Writer](), reflect.TypeFor[*bufio.Scanner](),
		reflect.TypeFor[*json.Encoder](), reflect.TypeFor[*json.Decoder](),
	} {
		want := []string{}
		for _, m := range regexp.MustCompile(`func \(\*`+standard.Elem().Name()+`\) (\w+)`).FindAllStringSubmatch(string(api), -1) {
			if _, old := standard.MethodByName(m[1]); !old {
				want = append(want, m[1])
			}
		}
		if got := strings.Fields(gained[standard.Elem().PkgPath()+"."+standard.Elem().Name()]); !slices.Equal(got, want) {
			t.Errorf("%v gains %v, and not %v", standard, want, got)
		}
	}
}
