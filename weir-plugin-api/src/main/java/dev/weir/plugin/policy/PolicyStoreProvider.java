package dev.weir.plugin.policy;

import dev.weir.plugin.SchemeProvider;

/** Opens the store that {@code --source URL} names. */
public interface PolicyStoreProvider extends SchemeProvider {
  /** For messages and the metric {@code weir_NAME_up}: lower-case letters and digits. */
  String name();

  /** Must succeed while the store is unavailable, so that a gateway can start from its own copy. */
  PolicyStore open(PolicyStoreSettings settings);
}
