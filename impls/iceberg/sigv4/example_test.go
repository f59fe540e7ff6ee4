package sigv4_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/iceberg/sigv4"
)

// The keys come from the AWS SDK's default chain. For AWS Glue, the endpoint is
// https://glue.eu-west-1.amazonaws.com/iceberg, and the warehouse an account's id.
func Example() {
	ctx := context.Background()
	ns, err := lancens.Connect(ctx, "iceberg", map[string]string{
		"endpoint":            endpoint,
		"warehouse.glue":      warehouse,
		"rest.sigv4-enabled":  "true",
		"rest.signing-name":   "glue",
		"rest.signing-region": "eu-west-1",
	})
	if err != nil {
		log.Fatal(err)
	}
	defer ns.Close()

	list, err := ns.ListNamespaces(ctx, &lancens.ListNamespacesRequest{ID: []string{"glue"}})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(list.Namespaces)
	// Output: [ml]
}
