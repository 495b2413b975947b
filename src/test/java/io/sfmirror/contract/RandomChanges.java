package io.sfmirror.contract;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the users and the admin of an org do to Account and to its parents, by the throw of a die.
 */
final class RandomChanges {
  private static final List<String> TYPES =
      List.of("string:10", "double", "int", "date", "boolean");

  private final Map<String, String> extraFields = new TreeMap<>();
  private final Set<String> hiddenFields = new TreeSet<>();
  private final Org org;
  private final OrgObject accounts;
  private final OrgObject users;
  private final OrgObject partners;
  private final Random random;
  private final Set<List<String>> states = new HashSet<>();
  private Org.Transaction open;

  RandomChanges(Org org, OrgObject accounts, Random random) {
    this.org = org;
    this.accounts = accounts;
    this.random = random;
    // Neither parent is replicated. The formula reads one directly, and one through a formula.
    users = org.define(Describes.object("User", "005", "Title:string:255"));
    partners = org.define(Describes.object("Partner", "a01", "Title:string:255"));
    partners.putField(Describes.lookup("OwnerId", "User"));
    partners.putFormula("Agent__c", "Owner.Title");
    accounts.putField(Describes.field("PartnerId:reference"));
    accounts
        .with(Quirk.SILENTLY_CLEARED_LOOKUPS)
        .putFormula("Label__c", "Partner.Title & Partner.Agent__c");
    IntStream.range(0, 2).forEach(i -> users.insert(Map.of("Title", "User " + i)));
    IntStream.range(0, 4).forEach(i -> partners.insert(partnerValues()));
  }

  void any() {
    int dice = random.nextInt(100);
    if (dice < 10) {
      changeSchema();
    } else if (dice < 33) {
      passTime();
    } else if (dice < 40 && open == null) {
      open = org.begin();
    } else if (dice < 55 && open != null) {
      // Sooner than one begins, as an open transaction keeps the window wide and so hides losses.
      commit();
    } else {
      changeRow();
    }
  }

  /** Inserts a row that any filter of the test lets through, and returns its Id. */
  String insertWanted() {
    Map<String, String> values = values();
    values.put("Amount", "9");
    String id = accounts.insert(values);
    rememberStates();
    return id;
  }

  /** Whether a live row ever had this name and amount under this stamp. */
  boolean hasBeen(String id, String name, String amount, Instant stamp) {
    synchronized (org) {
      return states.contains(Arrays.asList(id, name, amount, OrgObject.stamp(stamp)));
    }
  }

  private void rememberStates() {
    synchronized (org) {
      accounts.rows().stream()
          .filter(row -> row.get("IsDeleted").equals("false"))
          .forEach(
              row ->
                  states.add(
                      Stream.of("Id", "Name", "Amount", "SystemModstamp").map(row::get).toList()));
    }
  }

  /**
   * Often next to none, so that stamps tie. Seldom weeks, beyond the delete log's reach: all Ids
   * are then compared, which would hide a row that was lost before.
   */
  void passTime() {
    long seconds = new long[] {0, 1, 90, 3600, 7200}[random.nextInt(5)];
    if (random.nextInt(15) > 0) {
      org.advance(Duration.ofSeconds(seconds));
      return;
    }
    // No transaction stays open for weeks, and getUpdated() could not show one that old.
    commitIfOpen();
    org.advance(Duration.ofDays(20));
  }

  void changeRow() {
    synchronized (org) {
      changeRow(row -> true);
    }
  }

  void changeRowOtherThan(String id) {
    synchronized (org) {
      changeRow(row -> !row.get("Id").equals(id));
    }
  }

  /** Adds a field that no run has seen, with a value in every row. */
  void addField() {
    String field = "Added" + extraFields.size() + "__c";
    extraFields.put(field, "int");
    accounts
        .rows()
        .forEach(row -> accounts.changeSilently(row.get("Id"), Map.of(field, value("int"))));
    accounts.putField(Describes.field(field + ":int"));
  }

  void commitIfOpen() {
    if (open != null) {
      commit();
    }
  }

  private void commit() {
    // A transaction holds its rows' locks, so none of them has a later stamp.
    open.commit(
        () ->
            changeRow(row -> row.get("SystemModstamp").compareTo(OrgObject.stamp(org.now())) <= 0));
    open = null;
  }

  private void changeParent(Predicate<Map<String, String>> eligible) {
    OrgObject parent = random.nextBoolean() ? users : partners;
    String id = pick(parent, eligible);
    if (id.isEmpty()) {
      return;
    }
    // Salesforce never deletes a user.
    switch (parent == users ? 0 : random.nextInt(5)) {
      case 0 -> parent.update(id, Map.of("Title", value("int")));
      case 1 -> partners.delete(id);
      case 2 -> partners.hardDelete(id);
      default -> partners.update(id, partnerValues());
    }
    if (pick(partners, row -> true).isEmpty()) {
      partners.insert(partnerValues());
    }
  }

  /** The Id of a live row, or an empty text if there is none. */
  private String pick(OrgObject object, Predicate<Map<String, String>> eligible) {
    List<Map<String, String>> rows =
        object.rows().stream()
            .filter(eligible.and(row -> row.get("IsDeleted").equals("false")))
            .toList();
    return rows.isEmpty() ? "" : rows.get(random.nextInt(rows.size())).get("Id");
  }

  private Map<String, String> partnerValues() {
    return Map.of("Title", value("int"), "OwnerId", pick(users, row -> true));
  }

  private void changeRow(Predicate<Map<String, String>> eligible) {
    if (random.nextInt(4) == 0) {
      changeParent(eligible);
    } else {
      changeAccount(eligible);
      rememberStates();
    }
  }

  private void changeAccount(Predicate<Map<String, String>> eligible) {
    List<Map<String, String>> rows = accounts.rows().stream().filter(eligible).toList();
    int dice = random.nextInt(10);
    if (dice < 3 || rows.isEmpty()) {
      accounts.insert(values());
      return;
    }
    Map<String, String> row = rows.get(random.nextInt(rows.size()));
    String id = row.get("Id");
    if (dice == 3) {
      accounts.hardDelete(id);
    } else if (row.get("IsDeleted").equals("true")) {
      accounts.undelete(id);
    } else if (dice < 6) {
      accounts.delete(id);
    } else if (dice == 6) {
      accounts.touch(id, values());
    } else {
      accounts.update(id, values());
    }
  }

  private void changeSchema() {
    if (random.nextInt(5) == 0) {
      partners.putFormula(
          "Agent__c", random.nextBoolean() ? "Owner.Title & TODAY()" : "'by ' & Owner.Title");
      return;
    }
    String field = "Extra" + random.nextInt(3) + "__c";
    if (extraFields.containsKey(field) && !hiddenFields.contains(field) && random.nextBoolean()) {
      accounts.hideField(field);
      hiddenFields.add(field);
      return;
    }
    String type = TYPES.get(random.nextInt(TYPES.size()));
    // Fields keep the type that sfmirror may have last seen only if their values stay too.
    if (!extraFields.containsKey(field)
        || TYPES.indexOf(type) > TYPES.indexOf(extraFields.get(field))) {
      extraFields.put(field, type);
      accounts
          .rows()
          .forEach(row -> accounts.changeSilently(row.get("Id"), Map.of(field, value(type))));
    }
    hiddenFields.remove(field);
    accounts.putField(Describes.field(field + ":" + extraFields.get(field)));
  }

  private Map<String, String> values() {
    Map<String, String> values =
        new HashMap<>(Map.of("Name", value("string"), "Amount", "" + random.nextInt(10)));
    extraFields.forEach((field, type) -> values.put(field, value(type)));
    values.put("PartnerId", pick(partners, row -> true));
    return values;
  }

  private String value(String type) {
    return switch (type) {
      case "double" -> random.nextInt(1000) + "." + random.nextInt(1000);
      case "int" -> "" + random.nextInt(1000);
      case "date" -> LocalDate.ofEpochDay(random.nextInt(30_000)).toString();
      case "boolean" -> "" + random.nextBoolean();
      default ->
          List.of("", "acme", "ACME", "a\r\nb", "x".repeat(300), "\\N").get(random.nextInt(6));
    };
  }
}
