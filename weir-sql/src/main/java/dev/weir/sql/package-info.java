/** Named clients from a database, through JDBC. */
@NullMarked
package dev.weir.sql;

import org.jspecify.annotations.NullMarked;
