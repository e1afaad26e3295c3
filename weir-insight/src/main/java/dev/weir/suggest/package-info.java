/** A first policy from past traffic: its routes, and limits that spare its ordinary clients. */
@NullMarked
package dev.weir.suggest;

import org.jspecify.annotations.NullMarked;
