package dev.weir.loader.schema;

import dev.weir.loader.yaml.YamlNode;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a key takes. One object reads it, gives its JSON Schema and names it in the reference. */
public abstract class SettingType<T> {
  /** A step after reading, which gives null once it has reported an error. */
  public interface Conversion<A, B> {
    @Nullable B apply(A value);
  }

  /** The value, or null once its errors are reported. */
  public abstract @Nullable T read(SettingValue slot);

  /** The JSON Schema, as maps, lists and single values. */
  protected abstract Map<String, Object> schema();

  /** A few words of Markdown for the reference. */
  protected abstract String words();

  /** The types that this one is made of. */
  protected List<SettingType<?>> parts() {
    return List.of();
  }

  /** A list with at least one item, which may stand alone. */
  public final SettingType<List<T>> oneOrMore() {
    return new ListSettingType<>(this, false);
  }

  /** A list that may be empty; one item may stand alone. */
  public final SettingType<List<T>> zeroOrMore() {
    return new ListSettingType<>(this, true);
  }

  /** Values under names that the user chooses, in the file's order. */
  public final SettingType<Map<String, T>> byName(ScalarSettingType<String> name) {
    return new MapSettingType<>(name, this);
  }

  public final SettingType<ValueWithPosition<T>> located() {
    return new DelegatingType<T, ValueWithPosition<T>>(this) {
      @Override
      public @Nullable ValueWithPosition<T> read(SettingValue slot) {
        T value = inner.read(slot);
        return value == null ? null : new ValueWithPosition<>(value, slot);
      }
    };
  }

  public final <R> SettingType<R> then(Conversion<T, R> step) {
    return new DelegatingType<T, R>(this) {
      @Override
      public @Nullable R read(SettingValue slot) {
        T value = inner.read(slot);
        return value == null ? null : step.apply(value);
      }
    };
  }

  /** This type, or {@code mapping} where the file has keys. */
  public final SettingType<T> or(SettingType<T> mapping) {
    return new DelegatingType<T, T>(this) {
      @Override
      public @Nullable T read(SettingValue slot) {
        return (slot.node() instanceof YamlNode.Mapping ? mapping : inner).read(slot);
      }

      @Override
      protected Map<String, Object> schema() {
        return JsonSchemaBuilder.anyOf(inner.schema(), mapping.schema());
      }

      @Override
      protected String words() {
        return inner.words() + ", or " + mapping.words();
      }

      @Override
      protected List<SettingType<?>> parts() {
        return List.of(inner, mapping);
      }
    };
  }

  /** Reports that the value is not {@code expected}, without showing it: it may be a secret. */
  protected static void mismatch(SettingValue slot, String expected) {
    YamlNode node = slot.node();
    if (node instanceof YamlNode.Empty) {
      slot.error("has no value; expected " + expected);
    } else if (node instanceof YamlNode.Sequence) {
      slot.error("expected " + expected + ", not a list");
    } else if (node instanceof YamlNode.Mapping) {
      slot.error("expected " + expected + ", not keys");
    } else if (node instanceof YamlNode.Scalar) {
      slot.error("expected " + expected + ", not a single value");
    }
  }

  /** A type that is described as another is. */
  abstract static class DelegatingType<A, B> extends SettingType<B> {
    final SettingType<A> inner;

    DelegatingType(SettingType<A> inner) {
      this.inner = inner;
    }

    @Override
    protected Map<String, Object> schema() {
      return inner.schema();
    }

    @Override
    protected String words() {
      return inner.words();
    }

    @Override
    protected List<SettingType<?>> parts() {
      return List.of(inner);
    }
  }
}
