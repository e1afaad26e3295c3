/** The {@code weir} command and its subcommands. */
@NullMarked
package dev.weir.cli;

import org.jspecify.annotations.NullMarked;
