/** The admin API: status, history, overrides, counters and explain. */
@NullMarked
package dev.weir.gateway.admin.api;

import org.jspecify.annotations.NullMarked;
