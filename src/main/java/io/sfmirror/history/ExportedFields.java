package io.sfmirror.history;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Which of an object's fields an export has: the Id, and those that some user could set.
 *
 * <p>A describe says only what sfmirror's own user may set, which may be nothing. So a field that
 * it cannot write is left out only if it is known to be Salesforce's. One too many does no harm, as
 * Data Loader maps none that it cannot write.
 */
final class ExportedFields {
  // Even a user who may set these on insert cannot update them.
  private static final Pattern AUDIT_FIELD = Pattern.compile("(Created|LastModified)(Date|ById)");

  private static final Pattern SYSTEM_FIELD =
      Pattern.compile(
          String.join(
              "|",
              "IsDeleted|SystemModstamp|MasterRecordId|PhotoUrl|Last[A-Z]\\w*(Date|HistoryId)",
              "IsPersonAccount|PersonContactId|PersonLastCU\\w+|Jigsaw\\w+Id|ChannelProgram\\w+",
              "IsEmailBounced|Converted\\w+|Contact(Email|Fax|Mobile|Phone)|IsClosed|ClosedDate",
              "IsWon|ForecastCategory|ExpectedRevenue|Fiscal\\w*|Has(OpportunityLineItem|OpenActivity|OverdueTask)",
              "IsArchived|IsHighPriority|IsChild|IsGroupEvent|GroupEventType|RecurrenceActivityId|UserType"));

  private ExportedFields() {}

  static List<FieldDescription> of(ObjectDescription object) {
    Stream<FieldDescription> settable =
        object.fields().stream()
            .filter(
                field ->
                    !field.is(Column.ID)
                        && !field.calculated()
                        && !field.autoNumber()
                        && !field.isCompound()
                        && !field.isBlob()
                        && !AUDIT_FIELD.matcher(field.name()).matches())
            .filter(
                field ->
                    field.writable() || !field.isStandard() || !isSetBySalesforce(object, field));
    return Stream.concat(Stream.ofNullable(object.field(Column.ID)), settable).toList();
  }

  private static boolean isSetBySalesforce(ObjectDescription object, FieldDescription field) {
    // A person's name is put together from its parts. A company's account has a name of its own.
    boolean isPersonsName =
        field.is("Name") && object.field("LastName") != null && !object.name().equals("Account");
    // An activity's account follows from what it is about.
    boolean isActivitysAccount = field.is("AccountId") && object.field("WhatId") != null;
    return isPersonsName || isActivitysAccount || SYSTEM_FIELD.matcher(field.name()).matches();
  }
}
