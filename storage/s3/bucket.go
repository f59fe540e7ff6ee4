package s3

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/lancens/lancens/internal/awsconfig"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/internal/cloud"
)

type bucket struct {
	api        *s3.Client
	name       string
	payer      types.RequestPayer
	encryption encryption

	// region is where S3 has said that the bucket is, if not where we first asked.
	region atomic.Pointer[string]
}

func (b *bucket) Read(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	byteRange := cloud.NonZero(cloud.RangeHeader(offset, length))
	out, err := b.call(ctx, b.api.GetObject, &s3.GetObjectInput{
		Bucket: &b.name, Key: &key, Range: byteRange, RequestPayer: b.payer,
		SSECustomerAlgorithm: b.encryption.customerAlgorithm,
		SSECustomerKey:       b.encryption.customerKey,
		SSECustomerKeyMD5:    b.encryption.customerKeyMD5,
	})
	if r, ok := errors.AsType[*cloud.Refusal](err); ok && r.Code == "NotFound" {
		r.Kind = storage.ErrUnavailable // S3 says NoSuchKey, so something in between answered
	}
	if err != nil {
		return nil, err
	}
	return cloud.ReadBody(out.Body)
}

func (b *bucket) Head(ctx context.Context, key string) (storage.Object, string, error) {
	out, err := b.call(ctx, b.api.HeadObject, &s3.HeadObjectInput{
		Bucket: &b.name, Key: &key, RequestPayer: b.payer,
		SSECustomerAlgorithm: b.encryption.customerAlgorithm,
		SSECustomerKey:       b.encryption.customerKey,
		SSECustomerKeyMD5:    b.encryption.customerKeyMD5,
	})
	if err != nil {
		return storage.Object{}, "", err
	}
	object := storage.Object{Key: key, Size: aws.ToInt64(out.ContentLength), Modified: aws.ToTime(out.LastModified), ETag: aws.ToString(out.ETag)}
	return object, out.Metadata[cloud.WriteIDKey], nil
}

func (b *bucket) Write(ctx context.Context, w cloud.Write) error {
	in := &s3.PutObjectInput{
		Bucket: &b.name, Key: &w.Key, Body: bytes.NewReader(w.Data), RequestPayer: b.payer,
		Metadata:             map[string]string{cloud.WriteIDKey: w.ID},
		ServerSideEncryption: b.encryption.method,
		SSEKMSKeyId:          b.encryption.kmsKeyID,
		BucketKeyEnabled:     b.encryption.bucketKey,
		SSECustomerAlgorithm: b.encryption.customerAlgorithm,
		SSECustomerKey:       b.encryption.customerKey,
		SSECustomerKeyMD5:    b.encryption.customerKeyMD5,
	}
	if w.IfAbsent {
		in.IfNoneMatch = new("*")
	}
	_, err := b.call(ctx, b.api.PutObject, in, withContentMD5)
	return err
}

func (b *bucket) Remove(ctx context.Context, keys []string) error {
	if len(keys) == 1 {
		_, err := b.call(ctx, b.api.DeleteObject, &s3.DeleteObjectInput{Bucket: &b.name, Key: &keys[0], RequestPayer: b.payer})
		return err
	}
	objects := make([]types.ObjectIdentifier, len(keys))
	for i, key := range keys {
		// The SDK would send U+FFFD for such a character, and so name another object.
		if !utf8.ValidString(key) || strings.ContainsFunc(key, notInXML) {
			return &cloud.Refusal{Message: "a batch cannot name the key", Kind: errors.ErrUnsupported}
		}
		objects[i].Key = &keys[i]
	}
	out, err := b.call(ctx, b.api.DeleteObjects, &s3.DeleteObjectsInput{
		Bucket: &b.name, Delete: &types.Delete{Objects: objects, Quiet: new(true)}, RequestPayer: b.payer,
	}, withContentMD5)
	if err != nil {
		return err
	}
	// The request succeeds even when keys fail.
	for _, failed := range out.Errors {
		if code := aws.ToString(failed.Code); code != "NoSuchKey" {
			return &cloud.Refusal{Code: code, Message: aws.ToString(failed.Key) + ": " + aws.ToString(failed.Message), Kind: kinds[code]}
		}
	}
	return nil
}

func notInXML(r rune) bool { return r < ' ' || r == 0xFFFE || r == 0xFFFF }

func (b *bucket) Page(ctx context.Context, q cloud.Query) ([]storage.Object, string, error) {
	out, err := b.call(ctx, b.api.ListObjectsV2, &s3.ListObjectsV2Input{
		Bucket: &b.name, Prefix: &q.Prefix, RequestPayer: b.payer,
		Delimiter:         cloud.NonZero(q.Delimiter),
		StartAfter:        cloud.NonZero(q.From),
		ContinuationToken: cloud.NonZero(q.Token),
		MaxKeys:           new(int32(q.Size)),
		EncodingType:      types.EncodingTypeUrl,
	})
	if err != nil {
		return nil, "", err
	}
	token := aws.ToString(out.NextContinuationToken)
	if out.IsTruncated == nil || *out.IsTruncated && token == "" {
		return nil, "", errors.New("the answer is not a whole S3 listing")
	}
	if !*out.IsTruncated {
		token = ""
	}
	objects := make([]storage.Object, 0, len(out.Contents)+len(out.CommonPrefixes))
	for _, o := range out.Contents {
		objects = append(objects, storage.Object{Key: aws.ToString(o.Key), Size: aws.ToInt64(o.Size), Modified: aws.ToTime(o.LastModified), ETag: aws.ToString(o.ETag)})
	}
	for _, folder := range out.CommonPrefixes {
		objects = append(objects, storage.Object{Key: aws.ToString(folder.Prefix)})
	}
	if out.EncodingType == types.EncodingTypeUrl {
		for i := range objects {
			if objects[i].Key, err = url.QueryUnescape(objects[i].Key); err != nil {
				return nil, "", err
			}
		}
	}
	return objects, token, nil
}

var withContentMD5 = s3.WithAPIOptions(smithyhttp.AddContentChecksumMiddleware)

// call sends a request to the bucket's region. If S3 answers that the bucket is
// in another, the retry and all later requests go there.
func (b *bucket) call[In, Out any](ctx context.Context, send func(context.Context, In, ...func(*s3.Options)) (Out, error), in In, options ...func(*s3.Options)) (Out, error) {
	var asked string
	out, err := send(ctx, in, append(options, func(o *s3.Options) {
		if region := b.region.Load(); region != nil {
			o.Region = *region
		}
		asked = o.Region
	})...)
	translated := translate(err)
	if r, ok := errors.AsType[*cloud.Refusal](translated); ok && (r.Status == http.StatusMovedPermanently || r.Status == http.StatusBadRequest) {
		response, _ := errors.AsType[*smithyhttp.ResponseError](err)
		if region := response.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && region != asked {
			b.region.Store(&region)
			r.Kind, r.Message = storage.ErrUnavailable, "the bucket is in region "+region
		}
	}
	return out, translated
}

// kinds holds the codes of S3 and STS whose status does not say what they mean.
var kinds = map[string]error{
	"NoSuchBucket":          fs.ErrInvalid,
	"AccessDenied":          fs.ErrPermission,
	"ExpiredToken":          fs.ErrPermission,
	"ExpiredTokenException": fs.ErrPermission,
	"InvalidToken":          fs.ErrPermission,
	"InvalidIdentityToken":  fs.ErrPermission,
	"NotImplemented":        errors.ErrUnsupported,
	"SlowDown":              storage.ErrThrottled,
	"Throttling":            storage.ErrThrottled,
	"RequestTimeout":        storage.ErrUnavailable,
	"IDPCommunicationError": storage.ErrUnavailable,
}

func translate(err error) error {
	if unsigned, ok := errors.AsType[*awsconfig.CredentialsError](err); ok {
		return &cloud.Refusal{Message: unsigned.Error(), Kind: unsigned.Kind}
	}
	response, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || response.HTTPStatusCode() < http.StatusMultipleChoices {
		return err
	}
	r := &cloud.Refusal{Status: response.HTTPStatusCode()}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		r.Code, r.Message, r.Kind = api.ErrorCode(), api.ErrorMessage(), kinds[api.ErrorCode()]
	}
	if r.Kind == nil && r.Status == http.StatusConflict {
		r.Kind = storage.ErrUnavailable // another write is in flight, and may yet fail
	}
	return r
}
