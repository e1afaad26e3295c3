/**
 * The API for plugins. Start at {@link dev.weir.plugin.Filter} and {@link
 * dev.weir.plugin.FilterFactory}.
 */
@NullMarked
package dev.weir.plugin;

import org.jspecify.annotations.NullMarked;
