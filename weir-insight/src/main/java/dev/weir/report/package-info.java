/** The tables, numbers and lists that the commands' reports are made of. */
@NullMarked
package dev.weir.report;

import org.jspecify.annotations.NullMarked;
