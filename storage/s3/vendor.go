package s3

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/aws-sdk-go-v2/service/sts/types"

	"github.com/lancens/lancens/internal/awsconfig"
	"github.com/lancens/lancens/internal/storageopt"
	"github.com/lancens/lancens/internal/vending"
	"github.com/lancens/lancens/storage/internal/cloud"
	"github.com/lancens/lancens/storage/internal/fault"
)

// The lifetimes that STS allows.
const (
	shortestSession = 15 * time.Minute
	longestSession  = 12 * time.Hour
)

// A vendor assumes a role under a session policy for one table.
type vendor struct {
	config    vending.AWS
	sts       *sts.Client
	client    *cloud.Client
	partition string
	amazon    bool

	// where says where the store is, beyond what the storage options already do.
	where map[string]string
}

func newVendor(ctx context.Context, config vending.Config) (vending.Vendor, error) {
	v := &vendor{config: config.AWS, partition: "aws", where: map[string]string{}}
	role, err := arn.Parse(v.config.RoleARN)
	if err != nil {
		return nil, fault.Invalid("vending credentials for S3 needs the ARN of a role in credential_vendor.aws_role_arn")
	}
	if v.config.PodIdentity {
		v.config.PodTokenFile = cmp.Or(v.config.PodTokenFile, os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"))
		if v.config.PodTokenFile == "" {
			return nil, fault.Invalid("credential_vendor.aws_assume_via_pod_web_identity needs credential_vendor.aws_pod_web_identity_token_file or AWS_WEB_IDENTITY_TOKEN_FILE")
		}
	}
	o := &cloud.Options{Values: config.Storage}
	storeEndpoint := o.Endpoint(storageopt.S3Endpoint, false)
	cfg, client, err := connect(ctx, o)
	if err != nil {
		return nil, err
	}
	endpoint := cmp.Or(v.config.STSEndpoint, os.Getenv("AWS_ENDPOINT_URL_STS"))
	if u, err := url.Parse(endpoint); err != nil || u.User != nil {
		return nil, fault.Invalid("the endpoint of STS must be a URL with no password")
	}
	if v.amazon = isAmazon(storeEndpoint); v.amazon {
		v.partition = role.Partition
	} else {
		// An imitation's keys mean nothing to Amazon, and it serves STS itself.
		endpoint = cmp.Or(endpoint, storeEndpoint)
	}
	if region := cmp.Or(v.config.Region, cfg.Region); region != "" && storageopt.S3Region.In(o.Values) == "" {
		v.where[storageopt.S3Region.Key()] = region
	}
	if storeEndpoint != "" && storageopt.S3Endpoint.In(o.Values) == "" {
		v.where[storageopt.S3Endpoint.Key()] = storeEndpoint
		v.where[storageopt.AllowHTTP.Key()] = strconv.FormatBool(o.Bool(storageopt.AllowHTTP, false))
	}
	v.client, v.sts = client, awsconfig.STS(cfg, awsconfig.Role{Region: v.config.Region, Endpoint: endpoint})
	return v, nil
}

func (v *vendor) Vend(ctx context.Context, grant vending.Grant) (vending.Credentials, error) {
	policy, err := v.policy(grant)
	if err != nil {
		return vending.Credentials{}, err
	}
	token := grant.Token
	if token == "" && v.config.PodIdentity {
		// The file is read each time, because the platform rotates it.
		content, err := os.ReadFile(v.config.PodTokenFile)
		if token = strings.TrimSpace(string(content)); token == "" {
			return vending.Credentials{}, fault.Invalid("no web identity token in %s: %v", v.config.PodTokenFile, cmp.Or(err, errors.New("it is empty")))
		}
	}
	var session *types.Credentials
	err = v.client.Retry(ctx, func(ctx context.Context) (err error) {
		if session, err = v.assume(ctx, policy, token); err == nil && (session == nil || session.Expiration == nil) {
			return errors.New("STS answered with no credentials")
		}
		return translate(err)
	}, token, v.config.ExternalID)
	if err != nil {
		return vending.Credentials{}, fmt.Errorf("assuming the role %s: %w", v.config.RoleARN, err)
	}
	options := map[string]string{
		storageopt.S3AccessKeyID.Key():     aws.ToString(session.AccessKeyId),
		storageopt.S3SecretAccessKey.Key(): aws.ToString(session.SecretAccessKey),
		storageopt.S3SessionToken.Key():    aws.ToString(session.SessionToken),
	}
	maps.Copy(options, v.where)
	return vending.Credentials{Options: options, Expires: *session.Expiration}, nil
}

func (v *vendor) assume(ctx context.Context, policy, token string) (*types.Credentials, error) {
	seconds := int32(min(max(v.config.Duration, shortestSession), longestSession).Seconds())
	if token != "" {
		out, err := v.sts.AssumeRoleWithWebIdentity(ctx, &sts.AssumeRoleWithWebIdentityInput{
			RoleArn: &v.config.RoleARN, RoleSessionName: &v.config.SessionName, DurationSeconds: &seconds, Policy: &policy, WebIdentityToken: &token,
		})
		return cloud.Deref(out).Credentials, err
	}
	out, err := v.sts.AssumeRole(ctx, &sts.AssumeRoleInput{
		RoleArn: &v.config.RoleARN, RoleSessionName: &v.config.SessionName, DurationSeconds: &seconds, Policy: &policy, ExternalId: cloud.NonZero(v.config.ExternalID),
	})
	return cloud.Deref(out).Credentials, err
}

type statement struct {
	Effect    string
	Action    []string
	Resource  string
	Condition map[string]map[string]string `json:",omitempty"`
}

// policy returns the session policy of a grant. Its patterns end in "/*", so
// they match no sibling whose name starts the same.
func (v *vendor) policy(grant vending.Grant) (string, error) {
	bucket, key := grant.Location.Host(), grant.Location.Key()
	if err := cloud.CheckBucket(bucket); err != nil {
		return "", err
	}
	// IAM can escape these, but imitations read its escapes as wildcards.
	if strings.ContainsAny(key, "*?") || strings.Contains(key, "${") {
		return "", fault.Invalid(`credentials cannot be limited to %s, because "*", "?" and "${" are patterns in a policy`, grant.Location)
	}
	objects, kms := []string{"s3:GetObject", "s3:GetObjectVersion"}, []string{"kms:Decrypt"}
	if grant.Permission >= vending.Write {
		objects, kms = append(objects, "s3:PutObject", "s3:AbortMultipartUpload"), append(kms, "kms:GenerateDataKey")
	}
	if grant.Permission >= vending.Admin {
		objects = append(objects, "s3:DeleteObject")
	}
	like := func(key, pattern string) map[string]map[string]string {
		return map[string]map[string]string{"StringLike": {key: pattern}}
	}
	bucketARN := "arn:" + v.partition + ":s3:::" + bucket
	statements := []statement{
		{"Allow", objects, bucketARN + "/" + key + "/*", nil},
		{"Allow", []string{"s3:ListBucket"}, bucketARN, like("s3:prefix", key+"/*")},
		{"Allow", []string{"s3:GetBucketLocation"}, bucketARN, nil},
	}
	if v.amazon {
		// A session keeps only what its policy names, and encrypted objects need
		// whatever keys the role has.
		statements = append(statements, statement{"Allow", kms, "*", like("kms:ViaService", "s3.*")})
	}
	document, err := json.Marshal(map[string]any{"Version": "2012-10-17", "Statement": statements})
	return asciiJSON(string(document)), err
}

// asciiJSON escapes what is not ASCII, since STS takes no character past U+00FF.
func asciiJSON(document string) string {
	var b strings.Builder
	for _, unit := range utf16.Encode([]rune(document)) {
		if unit < utf8.RuneSelf {
			b.WriteRune(rune(unit))
		} else {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
