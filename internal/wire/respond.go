package wire

import (
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/nonnull"
)

// Respond writes the operation's response, and closes its Arrow data if it has
// any. After an error the answer may be cut short, so the caller must abort the
// connection, as with [http.ErrAbortHandler].
func (r *Request) Respond(w http.ResponseWriter, response any) error {
	m, v := &r.plan.response, shallowCopy(r.Operation.Response, response)
	context := pointer[map[string]string](m.context, v)
	var headers map[string]string
	headers, *context = splitContext(*context)
	passHeaders(w.Header(), headers)

	switch {
	case m.isEmpty():
		w.WriteHeader(r.Operation.Status)
		return nil
	case m.stream != nil:
		return writeArrow(w, *pointer[io.ReadCloser](m.stream, v))
	case r.Operation.Name == lancens.OpListAllTables && r.delimiter != DefaultDelimiter:
		list := v.Addr().Interface().(*lancens.ListTablesResponse)
		list.Tables = rejoin(list.Tables, r.delimiter)
	}
	nonnull.Fill(v)
	body, err := m.encodeBody(v)
	if err != nil {
		return err
	}
	return writeBody(w, r.Operation.Status, body)
}

func writeArrow(w http.ResponseWriter, data io.ReadCloser) error {
	w.Header().Set("Content-Type", arrowFileType)
	if data == nil {
		return nil
	}
	defer data.Close()
	_, err := io.Copy(w, data)
	return err
}

// WriteJSON writes an answer that is not an operation's, such as the capabilities.
func WriteJSON(w http.ResponseWriter, status int, value any) error {
	body, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return writeBody(w, status, body)
}

func writeBody(w http.ResponseWriter, status int, body []byte) error {
	header := w.Header()
	header["Content-Type"] = []string{jsonType}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	_, err := w.Write(body)
	return err
}
