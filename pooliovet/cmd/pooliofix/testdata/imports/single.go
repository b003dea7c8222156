package imports

import "os"

func Single() ([]byte, error) { return os.ReadFile("a") }
