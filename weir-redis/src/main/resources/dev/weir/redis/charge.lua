-- Decides a batch of requests in order. It mirrors the algorithms of dev.weir.limit, and a property
-- test holds the two to the same replies. ScriptBatch.java writes the argument and reads the reply.
-- Times are microseconds. Every number is whole and exact in a double.
--
-- Redis runs the whole text for each call, and each function or table that it makes costs about as
-- much as a request's arithmetic. So the usual steps stand in one loop, and only the rare ones are
-- functions. Its Lua also hashes each byte of each string, so the argument and reply are terse.

local pack, unpack_at, sub, call = struct.pack, struct.unpack, string.sub, redis.call
local keys, batch = KEYS, ARGV[1]

local FORMAT, CELL, CELL_BYTES, ENTRY, ENTRY_BYTES = 1, '<Bddddddd', 57, '<dd', 16
local MAX, NEVER, UNREADABLE = 2 ^ 52, 2 ^ 53, 2 ^ 54

-- The vocabulary of CounterOperation.java.
local TOKEN, LEAKY, FIXED, SLIDING, IN_FLIGHT = 0, 1, 2, 3, 4
local ENFORCE, SHADOW, READ, FORGET, HELD, ADJUST, RELEASE = 0, 1, 2, 3, 4, 5, 6
local MORE, IF_PLENTY = 1, 2
local LEFT, TAKEN, VIOLATED, REVOKED, UNKNOWN, BRIEF = 0, 1, 2, 3, 4, 8

-- A cell is a list, which is cheaper to make than a record:
--   1 at     the key's own time, which never goes back
--   2 skew   how far that is ahead of the server's, which may
--   3 born   when it last stopped being whole
--   4 used   permits
--   5 count  a bucket's rate when it was last used
--   6 part   a bucket's level is used - part / period
--   7 mark   a bucket's running total of costs; a window's end; a log's last expiry
--   8 log    pairs of expiry and permits, oldest first
--   9 kind, 10 period (for a fixed window, when the open one ends), 11 whether to write it
--   12 when the value that was read would have become whole, on the server's clock
--   13 a log's newest entry, if it is not in the log yet

local time = call('TIME')
local clock = time[1] * 1000000 + time[2]
local gives_back, server_full, calendars, position = unpack_at('<BBH', batch)

-- Only the gateway knows time zones, so it lists the boundaries around the time that it expects.
local ends, steps
if calendars > 0 then
  ends, steps = {}, {}
  for i = 1, calendars do
    local from, first, step, to
    from, first, step, to, position = unpack_at('<dddd', batch, position)
    if clock < from or clock >= to then
      return pack('<d', clock)
    end
    ends[i] = clock < first and first or clock + step - (clock - first) % step
    steps[i] = step
  end
end

-- min(2^52, floor((a * b + c) / d)) and the remainder, where a double cannot hold the product.
local function divide(a, b, c, d)
  local q, most = 0, 2 ^ 52
  if a * b >= most then
    local floor = math.floor
    if a > b then
      a, b = b, a
    end
    q, b = a * floor(b / d), b % d
    local whole = 0
    while a * b >= most do
      if a % 2 == 1 then
        q, c = q + whole + floor((c + b) / d), (c + b) % d
      end
      a, whole, b = floor(a / 2), whole * 2, b * 2
      if b >= d then
        whole, b = whole + 1, b - d
      end
    end
    q = q + a * whole
  end
  c = a * b + c
  local r = c % d
  q = q + (c - r) / d
  return q < most and q or most, r
end

local give_back, release
if gives_back == 1 then
  local function refill(cell, cost, count, capacity, max_wait, born, mark, taken_at)
    local used, part, period = cell[4], cell[6], cell[10]
    local later = born == cell[3] and (cell[7] - mark) % MAX or used
    if later >= MAX / 2 or (later > 0 and max_wait > 0 and used > capacity) then
      return
    elseif later == 0 then
      cell[7] = (mark - cost) % MAX
    end
    if used - cost > later then
      cell[4] = used - cost
      return
    end
    local elapsed = math.max(0, cell[1] - taken_at)
    local refilled, rest = divide(elapsed, math.max(count, cell[5]), 0, period)
    if refilled < cost then
      used, part = used - cost + refilled, part - rest
      if part < 0 then
        used, part = used + 1, part + period
      end
    end
    cell[4], cell[6] = math.max(0, math.min(used, later)), used > later and 0 or part
  end

  -- Takes up to so many permits from the log's entry at this place, and says how many it took.
  local function unlog(cell, at, cost)
    local log = cell[8]
    local expiry, permits, after = unpack_at(ENTRY, log, at)
    local kept = permits > cost and pack(ENTRY, expiry, permits - cost) or ''
    log = sub(log, 1, at - 1) .. kept .. sub(log, after)
    cost = math.min(permits, cost)
    cell[4], cell[8] = cell[4] - cost, log
    cell[7] = log == '' and 0 or unpack_at('<d', log, #log - ENTRY_BYTES + 1)
    return cost
  end

  -- Returns as much of a charge as can go back without creating a permit.
  give_back = function(cell, terms, cost, born, mark, taken_at)
    local kind = cell[9]
    if cell[4] == 0 or cost == 0 or (kind > LEAKY and born ~= cell[3]) then
      return
    elseif kind <= LEAKY then
      refill(cell, cost, terms[3], kind == LEAKY and 1 or terms[4], terms[7], born, mark, taken_at)
    elseif kind == FIXED then
      cell[4] = math.max(0, cell[4] - cost)
    else
      for at = #cell[8] - ENTRY_BYTES + 1, 1, -ENTRY_BYTES do
        local expiry = unpack_at('<d', cell[8], at)
        if expiry == mark then
          unlog(cell, at, cost)
        end
        if expiry <= mark then
          break
        end
      end
    end
    cell[11] = true
  end

  -- Frees permits that have no receipt: of a log, the oldest.
  release = function(cell, cost)
    cost = math.min(cost, cell[4])
    cell[11] = cell[11] or cost > 0
    if cell[9] < SLIDING then
      cell[4] = cell[4] - cost
      return
    end
    while cost > 0 do
      cost = cost - unlog(cell, 1, cost)
    end
  end
end

-- MGET shows a key of another type as absent, and SET would replace it.
local values
if #keys == 1 then
  local value = redis.pcall('GET', keys[1])
  if value and value.err then
    if not string.find(value.err, 'WRONGTYPE') then
      return value
    end
    value = ''
  end
  values = { value }
else
  values = call('MGET', unpack(keys))
  local absent = {}
  for i = 1, #keys do
    if not values[i] then
      absent[#absent + 1] = keys[i]
    end
  end
  if #absent > 0 and call('EXISTS', unpack(absent)) > 0 then
    for i = 1, #keys do
      values[i] = values[i] or (call('EXISTS', keys[i]) == 1 and '')
    end
  end
end
if server_full == 1 then
  -- A script that has begun to write may go on while Redis is full. This write changes nothing.
  redis.pcall('ZREM', keys[1], '')
end

-- The operations of one request, three places for each: its cell, its terms and its wait.
local operations, receipts = { false, false, false }, nil
local cells, all_terms, replies, reply_count, size = { false }, { false }, { false }, 0, #batch

while position <= size do
  -- First each operation is looked at. The request is held for `hold`, and is refused if
  -- some operation needs longer than that.
  local top, link, hold, needed = 0, MORE, 0, 0
  while link == MORE do
    local key, number
    link, key, number, position = unpack_at('<BHH', batch, position)
    local terms = all_terms[number]
    if not terms then
      -- They follow the first operation that has them: role, kind, count, burst, period, cost,
      -- max_wait, and how long after now a lease's permits may still be spent.
      terms = { unpack_at('<BBdddddd', batch, position) }
      all_terms[number], position = terms, terms[9]
    end
    local role, kind, count, cost = terms[1], terms[2], terms[3], terms[6]
    if role >= HELD then
      -- What goes back, and its born, mark and time.
      receipts = receipts or {}
      receipts[top] = { unpack_at('<dddd', batch, position) }
      position = receipts[top][5]
    end

    local cell = cells[key]
    if not cell then
      -- Brings the stored value up to now.
      local value, period, step = values[key], terms[5], nil
      if kind == FIXED then
        period, step = ends[period], steps[period]
      end
      local extra = value and #value - CELL_BYTES
      if not value then
        if server_full == 0 or cost == 0 then
          cell = { clock, 0, 0, 0, 0, 0, 0, '', kind, period, false, false, false }
        end
      elseif extra >= 0 and extra % ENTRY_BYTES == 0 and (extra > 0) == (kind >= SLIDING) then
        local format, at, skew, born, used, rate, part, mark = unpack_at(CELL, value)
        if format == FORMAT then
          local whole = (kind <= LEAKY and at + (used * period - part) / rate or mark) - skew
          local now, log = clock + skew, ''
          local stepped = now < at
          if stepped and kind == FIXED then
            -- The open window lasts until the first boundary after it would have ended anyway.
            mark = now + mark - at <= period and period or math.min(mark, period + step)
          elseif stepped then
            now, skew = at, at - clock
          end
          if kind <= LEAKY then
            local drained
            drained, part = divide(now - at, rate, part, period)
            used = used - drained
          elseif mark <= now then
            used = 0
          elseif kind >= SLIDING then
            local head = CELL_BYTES + 1
            local expiry, permits, after = unpack_at(ENTRY, value, head)
            while expiry <= now do
              used, head = used - permits, after
              expiry, permits, after = unpack_at(ENTRY, value, head)
            end
            log = sub(value, head)
          end
          if used > 0 then
            cell = { now, skew, born, used, rate, part, mark, log, kind, period, stepped, whole, false }
          else
            cell = { clock, 0, 0, 0, 0, 0, 0, '', kind, period, false, whole, false }
          end
        end
      end
      cells[key] = cell
    elseif cell[13] then
      cell[8], cell[13] = cell[8] .. cell[13], false
    end

    local wait = 0
    if not cell then
      needed = UNREADABLE
    elseif role <= SHADOW or role == HELD then
      if cell[5] ~= count and count > 0 then
        -- A bucket drains at the rate that it records, so the promised wait needs this written.
        cell[5] = count
        cell[11] = cell[11] or (cell[4] > 0 and kind <= LEAKY)
      end
      wait = false
    end
    operations[top + 1], operations[top + 2], operations[top + 3] = cell, terms, wait
    top = top + 3
  end

  -- An operation whose wait is false has it worked out. That is all of them at first, and after a
  -- refusal those whose reservations have gone back.
  for round = 1, 2 do
    local revoked = false
    for at = 0, top - 3, 3 do
      local cell, terms = operations[at + 1], operations[at + 2]
      if round == 2 and terms[1] == HELD then
        local receipt = receipts[at]
        give_back(cell, terms, receipt[1], receipt[2], receipt[3], receipt[4])
        operations[at + 3] = false
      end
      if not operations[at + 3] then
        local kind, used, wait = terms[2], cell[4], 0
        local room = (kind == TOKEN and terms[4] or kind == LEAKY and terms[6] or terms[3]) - terms[6]
        if room < 0 or terms[3] == 0 then
          wait = NEVER
        elseif used <= room then
          wait = 0
        elseif kind <= LEAKY then
          wait = divide(used - room, cell[10], cell[5] - 1 - cell[6], cell[5])
        elseif kind == IN_FLIGHT then
          wait = 1
        elseif kind == FIXED or room == 0 then
          wait = cell[7] - cell[1]
        else
          local after, expiry, permits = 1, 0, 0
          while used > room do
            expiry, permits, after = unpack_at(ENTRY, cell[8], after)
            used = used - permits
          end
          wait = expiry - cell[1]
        end
        operations[at + 3] = wait
        if terms[1] == HELD then
          revoked = true
        elseif wait > 0 and terms[1] == ENFORCE then
          local max_wait = terms[7]
          if max_wait > 0 and wait < NEVER then
            hold = math.max(hold, wait)
          end
          if wait > max_wait then
            needed = math.max(needed, max_wait > 0 and NEVER or wait)
          end
        end
      end
    end
    if not revoked or needed <= hold or needed == UNREADABLE then
      break
    end
  end

  -- Then each is acted on, and gets its reply.
  for at = 0, top - 3, 3 do
    local cell, terms, wait = operations[at + 1], operations[at + 2], operations[at + 3]
    reply_count = reply_count + 1
    if needed == UNREADABLE then
      replies[reply_count] = pack('<Bdddd', BRIEF + UNKNOWN, 0, 0, 0, 0)
    else
      local role, kind, cost, result, taking = terms[1], terms[2], terms[6], LEFT, false
      if role <= SHADOW then
        local max_wait = terms[7]
        if wait > (max_wait > 0 and max_wait or hold) then
          result = VIOLATED
        else
          taking = needed <= hold and (hold == 0 or (max_wait > 0 and role == ENFORCE))
            and (link ~= IF_PLENTY
              or (kind == TOKEN and terms[4] or kind == LEAKY and cost or terms[3]) - cell[4] >= 1000 * cost)
        end
      elseif role == HELD then
        result = needed > hold and REVOKED or LEFT
      elseif role == FORGET then
        cell[4], cell[11] = 0, true
      elseif role >= ADJUST then
        local receipt = receipts[at]
        if role == RELEASE then
          release(cell, receipt[1])
        else
          give_back(cell, terms, receipt[1], receipt[2], receipt[3], receipt[4])
        end
        taking, cost = cost > 0, math.min(cost, MAX / 2 - cell[4])
        if (taking or role == RELEASE) and terms[3] > 0 then
          cell[5] = terms[3]
        end
      end

      if taking then
        local now, used, period = cell[1], cell[4], cell[10]
        if used == 0 then
          cell[3], cell[6], cell[7], cell[8] = now, 0, kind == FIXED and period or 0, ''
        end
        cell[4], cell[11], result = used + cost, true, TAKEN
        if kind <= LEAKY then
          cell[7] = (cell[7] + cost) % MAX
        elseif kind >= SLIDING then
          now = now + terms[8]
          if cell[5] > 128 or kind == IN_FLIGHT then
            local tick = period + 127
            now = now + -now % ((tick - tick % 128) / 128)
          end
          local log, last = cell[8], cell[7]
          local expiry = now + period > last and now + period or last
          -- Only settling can fill a log. Its newest entry then moves later, which frees nothing early.
          if expiry == last or #log >= 512 * ENTRY_BYTES then
            cost = cost + unpack_at('<d', log, #log - 7)
            cell[8] = sub(log, 1, -ENTRY_BYTES - 1)
          end
          cell[7], cell[13] = expiry, pack(ENTRY, expiry, cost)
        end
      end

      -- A brief reply leaves out the last three numbers, which are as the gateway expects.
      if wait == 0 and cell[1] == clock and cell[5] == terms[3] then
        replies[reply_count] = pack('<Bdddd', BRIEF + result, cell[4], cell[6], cell[3], cell[7])
      else
        replies[reply_count] =
          pack('<Bddddddd', result, cell[4], cell[6], cell[3], cell[7], wait, cell[1], cell[5])
      end
    end
  end
end

-- A key outlives the second in which its value becomes whole. Turning a number into text is dear,
-- and most keys of a batch live equally long.
local lifetime, text
for i = 1, #keys do
  local cell = cells[i]
  if cell and cell[11] then
    if cell[4] == 0 then
      call('DEL', keys[i])
    else
      local at, skew, used, count, part, mark, kind =
        cell[1], cell[2], cell[4], cell[5], cell[6], cell[7], cell[9]
      local value = pack(CELL, FORMAT, at, skew, cell[3], used, count, part, mark)
      if kind >= SLIDING then
        value = value .. cell[8] .. (cell[13] or '')
      end
      local whole = (kind <= LEAKY and at + (used * cell[10] - part) / count or mark) - skew
      whole = whole < NEVER and whole or NEVER
      local second, before = whole - whole % 1000000, cell[12]
      if before and before >= second and before < second + 1000000 and #value >= #values[i] then
        -- Its expiry is right already, and writing in place costs half as much.
        call('SETRANGE', keys[i], '0', value)
      else
        if second ~= lifetime then
          lifetime, text = second, string.format('%d', (second - clock + clock % 1000000) / 1000000 + 1)
        end
        call('SET', keys[i], value, 'EX', text)
      end
    end
  end
end
return pack('<d', clock) .. (reply_count == 1 and replies[1] or table.concat(replies))
