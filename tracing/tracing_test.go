package tracing_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.opentelemetry.io/otel/codes"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/tracing"
)

func TestSpanLiesBetweenCallerAndHandler(t *testing.T) {
	for name, tc := range map[string]struct {
		err    error
		status codes.Code
		want   map[string]string
	}{
		"success": {nil, codes.Unset, map[string]string{"lancens.kind": "fake", "lancens.id": "ml.images"}},
		"failure": {lancens.ErrTableNotFound, codes.Error, map[string]string{"lancens.kind": "fake", "lancens.id": "ml.images", "error.type": "4"}},
	} {
		t.Run(name, func(t *testing.T) {
			var inHandler trace.SpanContext
			kind := lancens.Kind{Name: "fake", Open: func(context.Context, *lancens.Config) (*lancens.Backend, error) {
				b := &lancens.Backend{}
				b.Handle(lancens.OpTableExists, func(ctx context.Context, _ *lancens.TableExistsRequest) (*lancens.TableExistsResponse, error) {
					inHandler = trace.SpanContextFromContext(ctx)
					return nil, tc.err
				})
				return b, nil
			}}
			spans := tracetest.NewSpanRecorder()
			provider := sdk.NewTracerProvider(sdk.WithSpanProcessor(spans))
			ns, err := kind.Connect(t.Context(), nil, lancens.WithInterceptors(tracing.Interceptor(provider)))
			if err != nil {
				t.Fatal(err)
			}

			ctx, parent := provider.Tracer("test").Start(t.Context(), "parent")
			_, err = ns.TableExists(ctx, &lancens.TableExistsRequest{ID: []string{"ml", "images"}, Identity: &lancens.Identity{APIKey: "secret"}})
			if (err == nil) != (tc.err == nil) || len(spans.Ended()) != 1 {
				t.Fatalf("got %v and %d spans, want %v and one span", err, len(spans.Ended()), tc.err)
			}
			span := spans.Ended()[0]
			if !span.Parent().Equal(parent.SpanContext()) || !span.SpanContext().Equal(inHandler) {
				t.Error("the span is not the child of the caller's and the handler's own")
			}
			if span.Name() != lancens.OpTableExists || span.Status().Code != tc.status {
				t.Errorf("got the span %s with status %v, want status %v", span.Name(), span.Status(), tc.status)
			}
			got := map[string]string{}
			for _, attr := range span.Attributes() {
				got[string(attr.Key)] = attr.Value.AsString()
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("attributes (-want +got):\n%s", diff)
			}
		})
	}
}
