package io.sfmirror.database.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.database.dialect.DatabaseFailure.Kind;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Sorts errors by their numbers, as nearly all of them have the same SQL state. */
final class SqlServerErrors {
  // Azure's limits on workers and sessions, and the server's on connections.
  private static final Set<Integer> TOO_MANY_CONNECTIONS = Set.of(10928, 10929, 17809);

  private SqlServerErrors() {}

  static boolean isTooManyConnections(SQLException refusal) {
    return TOO_MANY_CONNECTIONS.contains(refusal.getErrorCode());
  }

  static Kind classify(SQLException failure) {
    if (isTooManyConnections(failure)) {
      return Kind.TOO_MANY_CONNECTIONS;
    }
    return switch (failure.getErrorCode()) {
      // Azure is resuming a paused database or moving it, or is too busy to open it.
      case 40613, 40197, 40501, 49918, 49919, 49920, 4221 -> Kind.STARTING;
      // A killed session, a shutdown, and a failover in Azure.
      case 596, 6005, 40020, 40143, 40166, 40540 -> Kind.CONNECTION;
      // A refused login, a database that it cannot open, and Azure's firewall.
      case 18452, 18456, 18470, 18486, 18487, 18488, 4060, 916, 40532, 40615 -> Kind.ACCESS;
      // A missing permission.
      case 229, 230, 262, 297, 300, 1088, 2760, 15247 -> Kind.ACCESS;
      // A read-only database, and a secondary replica.
      case 3906, 976, 978 -> Kind.READ_ONLY;
      // A deadlock, and the end of LOCK_TIMEOUT.
      case 1205, 1222 -> Kind.CONFLICT;
      case 2601, 2627 -> Kind.DUPLICATE;
      // A CHECK constraint has this number too. The kind is in English in every language.
      case 547 -> mentions(failure, "FOREIGN KEY|REFERENCE") ? Kind.FOREIGN_KEY : Kind.OTHER;
      // A table that another refers to cannot be dropped.
      case 3726 -> Kind.FOREIGN_KEY;
      case 208 -> Kind.NO_SUCH_TABLE;
      // The data files, the log, and Azure's quotas for each.
      case 1101, 1105, 9002, 40544, 40552 -> Kind.NO_SPACE;
      default -> ofDriver(failure);
    };
  }

  private static boolean mentions(SQLException failure, String words) {
    return String.valueOf(failure.getMessage()).matches("(?s).*\\b(" + words + ")\\b.*");
  }

  /** For the errors that the driver raises itself. */
  private static Kind ofDriver(SQLException failure) {
    if (Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(CertificateException.class::isInstance)) {
      return Kind.CERTIFICATE;
    }
    return requireNonNullElse(failure.getSQLState(), "").startsWith("08")
        ? Kind.CONNECTION
        : Kind.OTHER;
  }
}
