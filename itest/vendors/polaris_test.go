package vendors_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fake"
	"github.com/lancens/lancens/internal/fake/icebergfake"
	"github.com/lancens/lancens/itest/internal/python"
	"github.com/lancens/lancens/itest/internal/servers"
)

const lake = icebergfake.Warehouse

// startPolaris starts the official image where Docker answers, and else the fake.
// It also returns Polaris's own client and the token with which that logged in.
func startPolaris(t *testing.T) (url string, client *python.Coprocess, token string) {
	if servers.Docker() {
		url = servers.Start(t, servers.Polaris()).URL
	} else {
		s := icebergfake.NewPolaris(t, icebergfake.PolarisOptions{BaseLocation: t.TempDir()})
		id, secret, _ := strings.Cut(servers.PolarisCredential, ":")
		s.IssueTokens(s.Server, icebergfake.PolarisTokenPath, fake.Client{ID: id, Secret: secret, Scope: "PRINCIPAL_ROLE:ALL"})
		url = s.URL
	}
	client = python.Env{"apache-polaris==1.9.1"}.Start(t, "testdata/polaris_client.py")
	client.Call(t, "log_in", python.Args{"url": url, "credential": servers.PolarisCredential, "warehouse": lake}, &token)
	if servers.Docker() {
		base := "file://" + t.TempDir()
		post(t, url+"/api/management/v1/catalogs", token, object{"catalog": object{
			"type": "INTERNAL", "name": lake, "properties": object{"default-base-location": base},
			"storageConfigInfo": object{"storageType": "FILE", "allowedLocations": []string{base}},
		}})
	}
	return url, client, token
}

func TestPolaris(t *testing.T) {
	pylance := startEngine(t)
	url, client, token := startPolaris(t)
	c := target{"polaris", properties{"endpoint": url, "credential": servers.PolarisCredential, "root": t.TempDir()}, lake}
	c.check(t, pylance)
	c.checkCrossing(t, pylance, target{"polaris", properties{"polaris.endpoint": url, "polaris.auth_token": token, "polaris.root": t.TempDir()}, lake})

	t.Run("Polaris's own client sees what we see", func(t *testing.T) {
		ns, levels := c.connect(t), []string{"outer", "a b"}
		id := append([]string{lake}, levels...)
		answer := func(function string, args python.Args) (out []string) {
			client.Call(t, function, args, &out)
			return out
		}
		refusal := func(function string, args python.Args) string {
			raised, ok := errors.AsType[*python.Exception](client.Try(function, args, nil))
			if !ok {
				t.Fatalf("%s raised nothing", function)
			}
			return raised.Type
		}
		expect.Equal(t, answer("catalogs", python.Args{}), []string{lake})
		client.Call(t, "create_namespace", python.Args{"levels": levels[:1]}, nil)
		createNamespace(t, ns, id...)
		var children [][]string
		client.Call(t, "namespaces", python.Args{"levels": levels[:1]}, &children)
		expect.Equal(t, children, [][]string{levels})

		declared := expect.Call(ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: append(id, "ours")})).OK(t)
		ours := python.Args{"levels": levels, "name": "ours"}
		expect.Equal(t, answer("load", ours), []string{"lance", declared.Location})
		for _, format := range []string{"lance", "delta"} {
			client.Call(t, "create", python.Args{"levels": levels, "name": format, "format": format, "location": declared.Location + format}, nil)
		}
		expect.Equal(t, answer("tables", python.Args{"levels": levels}), []string{"delta", "lance", "ours"})
		expect.Equal(t, listTables(t, ns, id), []string{"lance", "ours"})

		client.Call(t, "drop", ours, nil)
		expect.Equal(t, listTables(t, ns, id), []string{"lance"})
		expect.Equal(t, refusal("load", ours), "NotFoundException")
		expect.Equal(t, refusal("drop_namespace", python.Args{"levels": levels}), "ConflictException")
	})
}
