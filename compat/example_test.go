package compat_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/compat"
)

// In a test, compat.Test(t, ns, compat.Options{}) does the same.
func ExampleRun() {
	ctx := context.Background()
	ns, err := lancens.Connect(ctx, "dir", map[string]string{"root": "memory://compat"})
	if err != nil {
		log.Fatal(err)
	}
	defer ns.Close()

	failures := 0
	for result := range compat.Run(ctx, ns, compat.Options{}) {
		if result.Status == compat.Failed {
			failures++
			fmt.Println(result.Name, result.Detail)
		}
	}
	fmt.Println(failures, "failures")
	// Output: 0 failures
}

// A driver's own page can show what it supports.
func ExampleMarkdown() {
	kind, err := lancens.LookupKind("dir")
	if err != nil {
		log.Fatal(err)
	}
	caps, err := kind.Capabilities(context.Background(), nil)
	if err != nil {
		log.Fatal(err)
	}
	names, _, _ := strings.Cut(compat.Markdown(caps), "\n## Namespaces")
	fmt.Print(names)
	// Output:
	// ## Names
	//
	// |  | dir |
	// | --- | --- |
	// | Levels in a table id | 1 or more |
	// | Letter case | kept |
}
