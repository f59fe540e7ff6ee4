// Package signing is where the kind "iceberg" meets its signer. The kind declares
// the properties, but only a program that imports sigv4 links the AWS SDK.
package signing

import (
	"context"
	"errors"
	"net/http"

	"github.com/lancens/lancens"
)

const keyEnabled = "rest.sigv4-enabled"

// The keys of the properties that a signer reads.
const (
	KeyService         = "rest.signing-name"
	KeyRegion          = "rest.signing-region"
	KeyProfile         = "client.profile-name"
	KeyAccessKeyID     = "rest.access-key-id"
	KeySecretAccessKey = "rest.secret-access-key"
	KeySessionToken    = "rest.session-token"
)

// Properties have the names that Iceberg's own clients give them.
var Properties = []lancens.Property{
	{Key: keyEnabled, Type: lancens.TypeBool, Default: "false", Help: "Sign requests with AWS Signature Version 4."},
	{Key: KeyService, Default: "execute-api", Help: "The service to sign for, such as glue or s3tables."},
	{Key: KeyRegion, Help: "The region to sign for. Unset, it is the AWS SDK's."},
	{Key: KeyProfile, Help: "The AWS profile to sign with."},
	{Key: KeyAccessKeyID, Secret: true, Help: "The key to sign with. Unset, the AWS SDK's default chain applies."},
	{Key: KeySecretAccessKey, Secret: true, Help: "The secret of that key."},
	{Key: KeySessionToken, Secret: true, Help: "The session token of that key."},
}

// A Signer signs a request that has the given body.
type Signer func(req *http.Request, body []byte) error

var registered func(context.Context, *lancens.Config) (Signer, error)

// Register provides the signer. Call it from init. It panics if called twice.
func Register(open func(context.Context, *lancens.Config) (Signer, error)) {
	if registered != nil {
		panic("signing: Register was called twice")
	}
	registered = open
}

// Open returns the signer that the properties ask for, or nil if they ask for none.
func Open(ctx context.Context, cfg *lancens.Config) (Signer, error) {
	switch {
	case !cfg.Bool(keyEnabled):
		return nil, nil
	case registered == nil:
		return nil, errors.New(keyEnabled + ` needs the import _ "github.com/lancens/lancens/impls/iceberg/sigv4"`)
	}
	return registered(ctx, cfg)
}
