package polaris_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/polaris"
)

func Example() {
	ctx := context.Background()
	ns, err := lancens.Connect(ctx, "polaris", map[string]string{
		"endpoint":   "http://localhost:8181",
		"credential": "id:secret",
		"scope":      "PRINCIPAL_ROLE:data_engineer",
	})
	if err != nil {
		log.Fatal(err)
	}
	defer ns.Close()

	// Connecting sends no request, and neither does asking what the kind supports.
	caps, _ := ns.Capabilities(ctx)
	fmt.Println(caps.Operations[lancens.OpRenameTable].Support)
	// Output: emulated
}

func ExampleConnect() {
	// Only its own client trusts this server's certificate.
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"namespaces": [["ml"]]}`)
	}))
	defer server.Close()

	ctx := context.Background()
	ns, err := polaris.Connect(ctx, server.Client(), map[string]string{"endpoint": server.URL})
	if err != nil {
		log.Panic(err)
	}
	defer ns.Close()

	lake, err := ns.ListNamespaces(ctx, &lancens.ListNamespacesRequest{ID: []string{"lake"}})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(lake.Namespaces)
	// Output: [ml]
}
