/** Reads the servers of a service from Eureka or Nacos, through their HTTP APIs. */
@NullMarked
package dev.weir.discovery;

import org.jspecify.annotations.NullMarked;
