package io.sfmirror.benchmark;

import static java.util.stream.Collectors.joining;

import com.sforce.soap.partner.Connector;
import com.sforce.soap.partner.PartnerConnection;
import com.sforce.soap.partner.QueryResult;
import com.sforce.soap.partner.sobject.SObject;
import com.sforce.ws.ConnectorConfig;
import io.sfmirror.simulator.Logins;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Properties;

/**
 * What one would write first: SOAP paging with force-wsc, and a JDBC batch of upserts for each
 * page.
 */
public final class PlainReplicator {
  private PlainReplicator() {}

  /** Takes the org's URL, the JDBC URL and the table. */
  public static void main(String[] arguments) throws Exception {
    ConnectorConfig config = new ConnectorConfig();
    config.setAuthEndpoint(arguments[0] + "/services/Soap/u/64.0");
    config.setUsername(Logins.USERNAME);
    config.setPassword("benchmark");
    config.setCompression(true);
    PartnerConnection partner = Connector.newConnection(config);
    partner.setQueryOptions(2000);

    List<String> names = Rows.FIELDS.stream().map(Rows::name).toList();
    List<String> types = Rows.FIELDS.stream().map(Rows::type).toList();
    boolean mysql = arguments[1].startsWith("jdbc:mysql");
    String upsert =
        "INSERT INTO "
            + arguments[2]
            + " ("
            + String.join(", ", names)
            + ") VALUES (?"
            + ", ?".repeat(names.size() - 1)
            + ") "
            + (mysql ? "ON DUPLICATE KEY UPDATE " : "ON CONFLICT (id) DO UPDATE SET ")
            + names.stream()
                .skip(1)
                .map(name -> name + (mysql ? " = VALUES(" + name + ")" : " = excluded." + name))
                .collect(joining(", "));
    Properties properties = new Properties();
    properties.put(mysql ? "rewriteBatchedStatements" : "reWriteBatchedInserts", "true");
    try (Connection connection = DriverManager.getConnection(arguments[1], properties);
        PreparedStatement statement = connection.prepareStatement(upsert)) {
      connection.setAutoCommit(false);
      QueryResult page = partner.queryAll("SELECT " + String.join(", ", names) + " FROM Large__c");
      for (; ; page = partner.queryMore(page.getQueryLocator())) {
        for (SObject record : page.getRecords()) {
          for (int i = 0; i < names.size(); i++) {
            String text = (String) record.getField(names.get(i));
            statement.setObject(i + 1, text == null ? null : typed(types.get(i), text));
          }
          statement.addBatch();
        }
        statement.executeBatch();
        connection.commit();
        if (page.isDone()) {
          return;
        }
      }
    }
  }

  private static Object typed(String type, String text) {
    return switch (type) {
      case "boolean" -> Boolean.valueOf(text);
      case "int" -> Long.valueOf(text);
      case "currency" -> new BigDecimal(text);
      case "date" -> LocalDate.parse(text);
      case "datetime" -> OffsetDateTime.parse(text);
      default -> text;
    };
  }
}
