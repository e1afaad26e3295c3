package dev.weir.policy;

import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;

/** Varies the records of a policy. */
public final class Copies {
  private Copies() {}

  /** A copy of a record with one component replaced, whatever other components it gains. */
  @SuppressWarnings("unchecked")
  public static <R extends Record> R with(R source, String name, @Nullable Object value) {
    RecordComponent[] components = source.getClass().getRecordComponents();
    Class<?>[] types = new Class<?>[components.length];
    @Nullable Object[] values = new Object[components.length];
    try {
      for (int i = 0; i < components.length; i++) {
        types[i] = components[i].getType();
        boolean replaced = components[i].getName().equals(name);
        values[i] = replaced ? value : components[i].getAccessor().invoke(source);
      }
      return (R) source.getClass().getConstructor(types).newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
