// Package sigv4 lets the kind "iceberg" sign its requests with AWS Signature
// Version 4, as the Iceberg endpoint of AWS Glue and those behind API Gateway
// demand. Import it for its effect, and set the property rest.sigv4-enabled.
//
// It is a package of its own so that other programs don't link the AWS SDK.
package sigv4

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/iceberg" // the kind that it extends
	"github.com/lancens/lancens/impls/iceberg/internal/signing"
	"github.com/lancens/lancens/internal/awsconfig"
)

func init() { signing.Register(open) }

func open(ctx context.Context, cfg *lancens.Config) (signing.Signer, error) {
	aws, err := awsconfig.Load(ctx, awsconfig.Settings{
		Region:          cfg.String(signing.KeyRegion),
		Profile:         cfg.String(signing.KeyProfile),
		AccessKeyID:     cfg.String(signing.KeyAccessKeyID),
		SecretAccessKey: cfg.String(signing.KeySecretAccessKey),
		SessionToken:    cfg.String(signing.KeySessionToken),
	})
	if err != nil {
		return nil, err
	}
	if aws.Region == "" {
		return nil, errors.New("signing needs a region; set " + signing.KeyRegion + " or AWS_REGION")
	}
	signer, service := v4.NewSigner(), cfg.String(signing.KeyService)
	return func(req *http.Request, body []byte) error {
		credentials, err := aws.Credentials.Retrieve(req.Context())
		if err != nil {
			return err
		}
		sum := sha256.Sum256(body)
		payload := hex.EncodeToString(sum[:])
		req.Header.Set("X-Amz-Content-Sha256", payload)
		return signer.SignHTTP(req.Context(), credentials, req, payload, service, aws.Region, time.Now())
	}, nil
}
