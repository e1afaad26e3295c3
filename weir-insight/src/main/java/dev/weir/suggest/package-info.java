/** A first policy from past traffic: its routes, and limits that spare its ordinary callers. */
@NullMarked
package dev.weir.suggest;

import org.jspecify.annotations.NullMarked;
