package view

import (
	"reflect"

	"github.com/opreqstatus/opreq-status/internal/text"
)

// maskSecrets masks every string of a decoded object, so that a field that is read later cannot be forgotten.
func maskSecrets(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		maskSecrets(value.Elem())
	case reflect.Struct:
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				maskSecrets(field)
			}
		}
	case reflect.Slice:
		for i := range value.Len() {
			maskSecrets(value.Index(i))
		}
	case reflect.String:
		value.SetString(text.Mask(value.String()))
	case reflect.Map:
		if entries, ok := reflect.TypeAssert[map[string]string](value); ok {
			for key, entry := range entries {
				entries[key] = text.Mask(entry)
			}
		}
	}
}
