package page

import "iter"

// Follow yields the items of every page, as fetch gives them for each token from
// first on. Only an empty token ends a listing, since a page may be empty. It
// ends after an error, which is endless in place of a page that leads back to an
// earlier one.
func Follow[T any](first string, endless error, fetch func(token string) (items []T, next string, err error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		seen := map[string]bool{}
		for token := first; ; {
			seen[token] = true
			items, next, err := fetch(token)
			if err == nil && next != "" && seen[next] {
				err = endless
			}
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if token = next; token == "" {
				return
			}
		}
	}
}
