package iceberg_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/iceberg"
)

func Example() {
	ctx := context.Background()
	ns, err := lancens.Connect(ctx, "iceberg", map[string]string{
		"endpoint":          "http://localhost:8181",
		"warehouse":         "lake, archive",
		"credential":        "id:secret",
		"oauth2-server-uri": "http://localhost:8080/realms/data/protocol/openid-connect/token",
	})
	if err != nil {
		log.Fatal(err)
	}
	defer ns.Close()

	// The protocol cannot list warehouses, so the root holds those that were named.
	root, _ := ns.ListNamespaces(ctx, &lancens.ListNamespacesRequest{})
	fmt.Println(root.Namespaces)
	// Output: [archive lake]
}

func ExampleConnect() {
	// Only its own client trusts this server's certificate.
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"namespaces": [["ml"]]}`)
	}))
	defer server.Close()

	ctx := context.Background()
	ns, err := iceberg.Connect(ctx, server.Client(), map[string]string{"endpoint": server.URL})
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
