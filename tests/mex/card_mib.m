function used = card_mib()
% The memory in use on the cards, by the driver's own tool. Needs cards that are otherwise idle.
[status, text] = system('nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits');
assert(status, 0);
used = sum(sscanf(text, '%f'));
end
