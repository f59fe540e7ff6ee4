package unity_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/unity"
)

func Example() {
	ctx := context.Background()
	ns, err := lancens.Connect(ctx, "unity", map[string]string{"endpoint": "http://localhost:8080", "root": "s3://bucket/lance"})
	if err != nil {
		log.Fatal(err)
	}
	defer ns.Close()

	// Connecting sends no request, and neither does asking what the kind supports.
	caps, _ := ns.Capabilities(ctx)
	fmt.Println(caps.Operations[lancens.OpRenameTable].Reason)
	// Output: one step within a schema, on Unity Catalog 0.6 and 0.7; otherwise the new entry is created, and the old one then removed
}

func ExampleConnect() {
	// With the Databricks SDK, these are w.Config.Host and w.Config.Authenticate.
	workspace := unity.Workspace{
		Host: "dbc-1234.cloud.databricks.com",
		Authenticate: func(r *http.Request) error {
			r.Header.Set("Authorization", "Bearer a-token")
			return nil
		},
	}

	ctx := context.Background()
	ns, err := unity.Connect(ctx, workspace, map[string]string{"root": "s3://bucket/lance"})
	if err != nil {
		log.Fatal(err)
	}
	defer ns.Close()

	caps, _ := ns.Capabilities(ctx)
	fmt.Println("folds case:", caps.FoldsCase)
	// Output: folds case: true
}
