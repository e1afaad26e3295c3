/** The admin port: who may ask, and which handler responds. */
@NullMarked
package dev.weir.gateway.admin;

import org.jspecify.annotations.NullMarked;
