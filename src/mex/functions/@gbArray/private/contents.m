function fields = contents(varargin)
% A new gbArray's fields. The host keeps the values where there is no card, and those of a sparse
% matrix, which the card cannot give back.
values = [];
if nargin == 1 && isa(varargin{1}, 'gbArray')
    G = varargin{1};
    if ~G.on_card || issparse(G)
        fields = contents(gather(G));
        return
    end
    token = gbmex('assemble', size(G), underlyingType(G), G.token, in_order(numel(G)));
    on_card = true;
else
    [token, on_card] = gbmex('upload', varargin{:});
    if issparse(varargin{1})
        values = varargin{1};
    elseif ~on_card
        values = full(varargin{1});  % Octave's ranges and diagonal matrices have rules of their own
    end
end
fields = struct('token', token, 'on_card', on_card, 'values', values, 'owner', gbOwner(token));
end
