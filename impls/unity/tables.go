package unity

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"

	"github.com/lancens/lancens/catalog"
	"github.com/lancens/lancens/internal/catalogapi"
)

const external = "EXTERNAL"

// Unity has no format for Lance, so an entry claims another. The open-source
// server takes TEXT, as Lance's own adapters write, and needs no column.
// Databricks' API takes only DELTA, with columns that Spark can read.
var (
	openSourceEntry = securable{Format: "TEXT", Columns: json.RawMessage(`[]`)}
	databricksEntry = securable{Format: "DELTA", Columns: json.RawMessage(`[{
		"name": "__placeholder_id", "position": 0, "nullable": true, "type_name": "LONG", "type_text": "bigint",
		"type_json": "{\"name\":\"__placeholder_id\",\"type\":\"long\",\"nullable\":true,\"metadata\":{}}"
	}]`)}
)

func (s *securable) table() *catalog.Table {
	return &catalog.Table{
		Name: s.Name, Format: catalog.FormatOf(s.Properties), Location: s.StorageLocation, Properties: s.Properties,
		Managed: s.TableType != external, Native: s,
	}
}

func (d *driver) CreateTable(ctx context.Context, id []string, t *catalog.Table) (*catalog.Table, error) {
	s := openSourceEntry
	if d.databricks {
		s = databricksEntry
	}
	if earlier, ok := t.Native.(*securable); ok {
		s.Comment, s.Format = earlier.Comment, cmp.Or(earlier.Format, s.Format)
		if len(earlier.Columns) > 0 && earlier.Columns[0] == '[' {
			s.Columns = earlier.Columns
		}
	}
	s.CatalogName, s.SchemaName, s.Name = id[0], id[1], id[2]
	s.TableType, s.StorageLocation, s.Properties = external, t.Location, t.Properties
	var stored securable
	if err := d.create(ctx, catalogapi.NewTable, tables, id, s, &stored); err != nil {
		return nil, err
	}
	return stored.table(), nil
}

func (d *driver) Table(ctx context.Context, id []string) (*catalog.Table, error) {
	var s securable
	if err := d.callNamed(ctx, catalogapi.Table, http.MethodGet, tables, id, &s); err != nil {
		return nil, err
	}
	return s.table(), nil
}

func (d *driver) Tables(ctx context.Context, schema []string, scope catalog.Scope) iter.Seq2[*catalog.Table, error] {
	list := func(collection string) iter.Seq2[*catalog.Table, error] {
		return catalogapi.Pages(func(token string) ([]*catalog.Table, string, error) {
			members, next, err := d.page(ctx, collection, schema, token)
			entries := make([]*catalog.Table, len(members))
			for i := range members {
				if entries[i] = members[i].table(); collection != tables {
					entries[i].Format = catalog.Foreign
				}
			}
			return entries, next, err
		})
	}
	if scope < catalog.Everything {
		return list(tables)
	}
	return catalogapi.Concat(list(tables), list(volumes), list(functions), list(models))
}

func (d *driver) DropTable(ctx context.Context, id []string) error {
	return d.callNamed(ctx, catalogapi.Table, http.MethodDelete, tables, id, nil)
}

// rename also fails as unsupported on a server that lacks the route, or keeps it to
// Delta tables.
func (d *driver) rename(ctx context.Context, from, to []string, _ *catalog.Table) error {
	if !slices.Equal(from[:2], to[:2]) {
		return errors.ErrUnsupported
	}
	escape := catalogapi.Escape
	route := fmt.Sprintf("delta/v1/catalogs/%s/schemas/%s/tables/%s/rename", escape(from[0]), escape(from[1]), escape(from[2]))
	return d.create(ctx, catalogapi.Table, route, to, map[string]string{"new-name": to[2]}, nil)
}
