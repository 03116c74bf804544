import { expect, test } from 'vitest';
import { dischargesOnLinux } from '../../extension/daemon/power';
import { folderWith } from '../support/files';

test("a discharging battery counts, and a mouse's does not", async () => {
  const mouse = { 'hid/uevent': 'POWER_SUPPLY_STATUS=Discharging\nPOWER_SUPPLY_SCOPE=Device\n' };
  expect(await dischargesOnLinux(folderWith({ ...mouse, 'BAT0/uevent': 'POWER_SUPPLY_STATUS=Charging\n' }))).toBe(
    false,
  );
  expect(await dischargesOnLinux(folderWith({ ...mouse, 'BAT0/uevent': 'POWER_SUPPLY_STATUS=Discharging\n' }))).toBe(
    true,
  );
});
